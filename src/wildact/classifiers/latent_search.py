"""The choice of C₂, by cross-validation on training clips."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wildact.classifiers.bags import Bag, Bags
from wildact.classifiers.latent_training import Recipe, Trainer
from wildact.classifiers.probability import balanced_weights, fit_temperature, held_out_loss


@dataclass(frozen=True)
class Search:
    """The chosen similarity, the temperature of its scores, and the mean per-class accuracy
    of each similarity, if any clip could be held out."""

    similarity: float
    temperature: float
    accuracies: dict[float, float]


def search_similarity(
    bags: Sequence[Bag],
    labels: NDArray,
    folds: NDArray,
    similarities: Sequence[float],
    recipe: Recipe,
) -> Search:
    """`folds` numbers each clip's fold. Likelihood decides, being less noisy than accuracy."""
    grid = sorted(similarities)
    scores = np.full((len(grid), len(bags), labels.max() + 1), -np.inf, np.float32)
    for fold in np.unique(folds):
        training = np.flatnonzero(folds != fold)
        present, relabelled = np.unique(labels[training], return_inverse=True)
        held = np.flatnonzero((folds == fold) & np.isin(labels, present))
        if len(held) and len(present) > 1:
            scores[:, held[:, None], present] = _scores_by_similarity(
                Trainer([bags[clip] for clip in training.tolist()], relabelled, recipe),
                Bags.stack([bags[clip] for clip in held.tolist()]),
                grid,
            )
    judged = np.isfinite(scores[0]).any(axis=1)
    if not judged.any():
        return Search(grid[len(grid) // 2], 1.0, {})
    scores, labels = scores[:, judged], labels[judged]
    best = np.argmin([held_out_loss(table, labels) for table in scores])
    right = scores.argmax(axis=2) == labels
    accuracies = np.average(right, axis=1, weights=balanced_weights(labels)).tolist()
    temperature = fit_temperature(scores[best], labels)
    return Search(grid[best], temperature, dict(zip(grid, accuracies, strict=True)))


def _scores_by_similarity(trainer: Trainer, tested: Bags, grid: Sequence[float]) -> NDArray:
    return np.stack([trainer.train(trainer.c2_for(value)).model.scores(tested) for value in grid])
