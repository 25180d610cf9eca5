import numpy as np
import pytest

from wildact.classifiers.folds import assign_folds


@pytest.mark.parametrize("seed", range(20))
def test_groups_stay_whole_and_no_fold_is_empty(seed):
    rng = np.random.default_rng(seed)
    labels, groups = rng.integers(4, size=60), rng.integers(1 + seed, size=60)
    folds = assign_folds(labels, groups, 5, seed)
    assert all(len(set(folds[groups == group])) == 1 for group in groups)
    assert set(folds) == set(range(min(5, len(set(groups)))))


def test_each_class_is_spread_evenly():
    labels = np.repeat(["run", "sit", "wave"], [103, 11, 3])
    folds = assign_folds(labels, np.arange(len(labels)), 5, 0)
    for label in set(labels):
        assert np.ptp(np.bincount(folds[labels == label], minlength=5)) <= 1
    assert np.ptp(np.bincount(folds)) <= 1


def test_the_seed_decides():
    labels, groups = np.arange(50) % 2, np.arange(50)
    first, again, other = (assign_folds(labels, groups, 5, seed) for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
