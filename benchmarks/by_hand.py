"""Time the things that are written here although scikit-learn has them."""

import time
import warnings
from collections.abc import Callable

import numpy as np
from sklearn.cluster import KMeans
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import StratifiedGroupKFold

from wildact.classifiers.folds import assign_folds
from wildact.encoding.fisher import Fisher
from wildact.encoding.kmeans import kmeans
from wildact.timeline.trees import LEVELS, Forest


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def main() -> None:
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)
    points = rng.normal(size=(100_000, 40)).astype(np.float32)
    labels, groups = rng.integers(20, size=10_000), np.arange(10_000)
    mixture = GaussianMixture(64, covariance_type="diag", max_iter=12, tol=0, random_state=0)
    levels = rng.integers(LEVELS, size=(600, 15_000), dtype=np.uint8)
    present = rng.integers(2 * LEVELS, size=(15_000, 7)) < levels[:7].T
    boosting = HistGradientBoostingClassifier(max_iter=60, max_leaf_nodes=12, early_stopping=False)
    Forest.fit(levels, present, np.ones(15_000), 1, 0)  # compiles
    pairs = {
        "trees for 7 behaviours, 400 against 60 each": (
            lambda: Forest.fit(levels, present, np.ones(15_000), 400, 0),
            lambda: [boosting.fit(levels.T, own) for own in present.T],
        ),
        "k-means, 4,000 words": (
            lambda: kmeans(points, 4000, 8, rng),
            lambda: KMeans(4000, init="random", n_init=1, max_iter=8, tol=0).fit(points),
        ),
        "a mixture of 64 Gaussians": (
            lambda: Fisher.fit(points[:32_000], 64, rng),
            lambda: mixture.fit(points[:32_000]),
        ),
        "folds of 10,000 groups": (
            lambda: assign_folds(labels, groups, 5, 0),
            lambda: list(StratifiedGroupKFold(5).split(labels, labels, groups)),
        ),
    }
    for name, (ours, theirs) in pairs.items():
        print(f"{name}: {seconds(theirs) / seconds(ours):.1f} times as fast as scikit-learn's")


if __name__ == "__main__":
    main()
