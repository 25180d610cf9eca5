import numpy as np

from wildact.timeline.trees import LEVELS, Forest


def test_they_learn_true_probabilities_that_no_line_gives():
    rng = np.random.default_rng(0)
    levels = rng.integers(LEVELS, size=(30, 12_000), dtype=np.uint8)
    both = (levels[0] > 7) & (levels[1] < 5)
    true = np.column_stack(
        [np.where(both, 0.9, 0.05), np.where(abs(levels[2] - 8.0) < 3, 0.6, 0.1)]
    )
    targets = rng.random(true.shape) < true
    halves = [
        Forest.fit(levels[:, rows].copy(), targets[rows], np.ones(5000), 100, seed)
        for seed, rows in enumerate((slice(5000), slice(5000, 10_000)))
    ]
    assert np.abs(Forest.mean(halves)(levels[:, 10_000:].copy()) - true[10_000:]).mean() < 0.05
