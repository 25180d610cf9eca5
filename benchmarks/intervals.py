"""How often the 95% intervals hold the truth, on simulated test sets.

python benchmarks/intervals.py
"""

import numpy as np
import pyarrow as pa

from wildact.evaluation.comparison import COMPARED, paired_differences
from wildact.evaluation.metrics import estimates, evaluate
from wildact.storage.results import predictions_schema

CLASSES = list("abcdef")
TRIALS = 200
# Clips and groups. Clips of a group share their difficulty, as those of one person would.
DESIGNS = ((12, 12), (60, 60), (300, 300), (300, 10), (300, 4), (300, 2))


def simulate(clips: int, groups: int, seed: int) -> tuple[dict[str, pa.Table], dict[str, str]]:
    """Two experiments' predictions with related errors, and each clip's group."""
    chance = np.random.default_rng(seed)
    labels, group_of = np.arange(clips) % len(CLASSES), np.arange(clips) * groups // clips
    ids = [f"{row:06}" for row in range(clips)]
    shared = chance.normal(size=(clips, len(CLASSES)))
    shared[np.arange(clips), labels] += chance.normal(1.8, 0.4, groups)[group_of]
    tables = {}
    for name, noise in {"better": 0.3, "worse": 0.8}.items():
        scores = shared + chance.normal(0, noise, shared.shape)
        named = [np.take(CLASSES, index) for index in (labels, scores.argmax(axis=1))]
        empty = [None] * clips
        columns = [ids, *named, np.ones(clips), *scores.T, empty, empty, [True] * clips]
        columns += [empty] * 4
        tables[name] = pa.table(columns, schema=predictions_schema(CLASSES))
    return tables, dict(zip(ids, map(str, group_of), strict=True))


def measure(clips: int, groups: int, seed: int) -> np.ndarray:
    """(4, 3) value, low and high of accuracy, mAP, and the paired difference in each."""
    tables, group_of = simulate(clips, groups, seed)
    scores = estimates(evaluate(tables["better"], None, None, group_of, 0, seed))
    found = [scores[metric, None] for metric in COMPARED]
    found += [d.estimate for d in paired_differences(tables, group_of, seed)[: len(COMPARED)]]
    return np.array([(score.value, score.low, score.high) for score in found])


def main() -> None:
    truth = measure(60_000, 60_000, TRIALS)[:, 0]
    print("clips groups accuracy mAP accuracy-difference mAP-difference")
    for clips, groups in DESIGNS:
        trials = np.array([measure(clips, groups, seed) for seed in range(TRIALS)])
        held = (trials[..., 1] <= truth) & (truth <= trials[..., 2])
        print(clips, groups, *(f"{share:.0%}" for share in held.mean(axis=0)))


if __name__ == "__main__":
    main()
