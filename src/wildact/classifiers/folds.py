"""Cross-validation: folds that keep each group whole and each class spread, and held-out scores.

scikit-learn's StratifiedGroupKFold refuses sets whose classes all have fewer clips than folds, and
is far slower on thousands of groups (benchmarks/by_hand.py).
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wildact.classifiers.probability import balanced_weights


def assign_folds(labels: ArrayLike, groups: ArrayLike, count: int, seed: int) -> NDArray[np.intp]:
    """(N,) fold numbers from 0. No fold is empty, so there are fewer if groups are fewer.

    The largest groups are placed first, each in the fold that holds least of its classes.
    """
    _, class_of, class_sizes = np.unique(labels, return_inverse=True, return_counts=True)
    _, group_of, group_sizes = np.unique(groups, return_inverse=True, return_counts=True)
    shares = _class_shares(class_of, group_of, class_sizes)
    shuffled = np.random.default_rng(seed).permutation(len(group_sizes))
    folds = range(min(count, len(group_sizes)))
    held = [[0.0] * len(class_sizes) for _ in folds]
    sizes = [0 for _ in folds]
    fold_of = np.zeros(len(group_sizes), np.intp)
    for group in shuffled[np.argsort(-group_sizes[shuffled], kind="stable")].tolist():
        own = shares[group].items()
        *_, best = min(
            (sum([share * held[fold][label] for label, share in own]), sizes[fold], fold)
            for fold in folds
        )
        for label, share in own:
            held[best][label] += share
        sizes[best] += int(group_sizes[group])
        fold_of[group] = best
    return fold_of[group_of]


def held_out_scores(
    labels: NDArray, folds: NDArray, score: Callable[[NDArray, NDArray], NDArray], models: int = 1
) -> NDArray[np.float64]:
    """(models, N, C) scores of each clip by the other folds; -inf for a class that those lack.

    `score(held, labels)` trains on the clips outside the mask `held`, whose labels are renumbered
    from 0, and scores those within it.
    """
    scores = np.full((models, len(labels), labels.max() + 1), -np.inf)
    for fold in np.unique(folds):
        held = folds == fold
        classes, renumbered = np.unique(labels[~held], return_inverse=True)
        if len(classes) > 1:
            scores[:, np.flatnonzero(held)[:, None], classes] = score(held, renumbered)
    return scores


def held_out_accuracy(scores: NDArray, labels: NDArray) -> float | None:
    """The mean over classes, of the clips whose class could be learned without them."""
    rows = np.isfinite(scores[np.arange(len(labels)), labels])
    if not rows.any():
        return None
    correct = scores[rows].argmax(axis=1) == labels[rows]
    return float(np.average(correct, weights=balanced_weights(labels[rows])))


def _class_shares(
    class_of: NDArray, group_of: NDArray, class_sizes: NDArray
) -> dict[int, dict[int, float]]:
    """For each group, the share that it has of each of its classes."""
    pairs, counts = np.unique(group_of * len(class_sizes) + class_of, return_counts=True)
    groups, labels = np.divmod(pairs, len(class_sizes))
    shares: dict[int, dict[int, float]] = {}
    for group, label, share in zip(
        groups.tolist(), labels.tolist(), (counts / class_sizes[labels]).tolist(), strict=True
    ):
        shares.setdefault(group, {})[label] = share
    return shares
