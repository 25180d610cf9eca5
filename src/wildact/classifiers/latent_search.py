"""The choice of C₂, by cross-validation on training clips."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from wildact.classifiers.bags import Bag, Bags
from wildact.classifiers.folds import held_out_accuracy, held_out_scores
from wildact.classifiers.latent_training import Hyperparameters, Trainer
from wildact.classifiers.probability import expected_temperature, held_out_loss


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
    hyper: Hyperparameters,
) -> Search:
    """`folds` numbers each clip's fold. Likelihood decides, being less noisy than accuracy."""
    grid = sorted(similarities)

    def score(held: NDArray, training_labels: NDArray) -> NDArray:
        trainer = Trainer(list(compress(bags, ~held)), training_labels, hyper)
        tested = Bags.stack(list(compress(bags, held)))
        return np.stack([trainer.train(trainer.c2_for(each)).model.scores(tested) for each in grid])

    scores = held_out_scores(labels, folds, score, len(grid))
    accuracies = {
        similarity: accuracy
        for similarity, table in zip(grid, scores, strict=True)
        if (accuracy := held_out_accuracy(table, labels)) is not None
    }
    if not accuracies:
        return Search(grid[len(grid) // 2], 1.0, {})
    best = np.argmin([held_out_loss(table, labels) for table in scores])
    return Search(grid[best], expected_temperature(scores[best], labels), accuracies)
