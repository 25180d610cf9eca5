"""SCLSVM's speed and memory, and what coordinate ascent loses, on synthetic word histograms.

python benchmarks/sclsvm.py speed | large | ascent
"""

import argparse
import resource
import sys
import time

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wildact import SCLSVM

WORDS = 4000
CANDIDATES = 50
SCENES = 60
FEATURES_A_REGION = 600
C1 = 100


def synthetic(sizes: list[int], seed: int) -> tuple[list, NDArray, NDArray]:
    """Samples, labels and planted candidates, for classes of these sizes.

    Candidates mix four of 60 scenes. Up to 60% of one candidate's words come from the class.
    """
    topics = np.random.default_rng(0).dirichlet(np.full(WORDS, 0.05), SCENES + len(sizes))
    rng = np.random.default_rng(seed + 1)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    planted = rng.integers(CANDIDATES, size=len(labels))
    samples = []
    for label, row in zip(labels, planted, strict=True):
        rates = rng.dirichlet(np.full(4, 0.5), CANDIDATES) @ topics[rng.choice(SCENES, 4)]
        rates[row] += rng.uniform(0, 0.6) * (topics[SCENES + label] - rates[row])
        counts = rng.poisson(FEATURES_A_REGION * rates).astype(np.float32)
        samples.append((np.sqrt(counts.sum(axis=0)), csr_array(np.sqrt(counts))))
    return samples, labels, planted


def timed_fit(
    samples: list, labels: NDArray, similarity: float, largest_decomposed: int = 100
) -> tuple[SCLSVM, float]:
    c2 = similarity * C1 / (np.bincount(labels)[labels].mean() - 1)
    began = time.process_time()
    model = SCLSVM(C1, c2, largest_decomposed=largest_decomposed).fit(samples, labels)
    return model, time.process_time() - began


def speed() -> None:
    samples, labels, _ = synthetic([11] * 3 + [10] * 7, seed=0)
    for run in ("first, with Numba's start", "second"):
        model, seconds = timed_fit(samples, labels, 0.3)
        print(f"103 clips, {run}: {seconds:.1f} CPU seconds, {model.n_iter_} iterations")


def large() -> None:
    samples, labels, planted = synthetic([1000, 100, 100], seed=0)
    model, seconds = timed_fit(samples, labels, 0.3)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    print(f"Classes of 1,000, 100 and 100: {seconds:.0f} CPU seconds, {gigabytes:.2f} GB at most")
    print(f"Planted regions found: {(model.regions_ == planted).mean():.0%}")


def ascent() -> None:
    print("class size  similarity  inference      objective  planted  accuracy  CPU seconds")
    for size in (30, 100):
        samples, labels, planted = synthetic([size] * 3, seed=0)
        tests, test_labels, _ = synthetic([60] * 3, seed=1)
        for similarity in (0.3, 3):
            for name, largest in (("decomposition", 100), ("ascent", 0)):
                model, seconds = timed_fit(samples, labels, similarity, largest)
                print(
                    f"{size:10}  {similarity:10}  {name:13}  {model.objective_:9.0f}  "
                    f"{(model.regions_ == planted).mean():7.0%}  "
                    f"{model.score(tests, test_labels):8.0%}  {seconds:11.1f}"
                )


if __name__ == "__main__":
    studies = {study.__name__: study for study in (speed, large, ascent)}
    parser = argparse.ArgumentParser(description="Measure SCLSVM on synthetic word histograms.")
    parser.add_argument("study", choices=studies)
    studies[parser.parse_args().study]()
