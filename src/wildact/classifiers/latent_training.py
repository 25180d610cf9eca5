"""Training for the global SVM, the latent SVM and SCLSVM."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular

from wildact.classifiers.bags import Bag, Bags, dense
from wildact.classifiers.joint_regions import Clique, cliques_of
from wildact.classifiers.latent_model import LatentModel
from wildact.classifiers.latent_risk import Costs, LatentRisk
from wildact.classifiers.nrbm import Solution, minimise


@dataclass(frozen=True)
class Hyperparameters:
    """`contrast` is the penalty on likeness between classes, as a share of the reward within."""

    c1: float
    contrast: float
    largest_decomposed: int
    tolerance: float
    iterations: int
    start: Literal["typical", "neutral"] = "typical"


@dataclass(frozen=True)
class Trained:
    """`choice` is the (N,) region of each training clip."""

    model: LatentModel
    choice: NDArray[np.intp]
    costs: Costs
    solution: Solution


class Trainer:
    """One training set, with what its fits share: the start and the tables. Labels are 0..C−1."""

    def __init__(self, bags: Sequence[Bag], labels: NDArray, hyper: Hyperparameters) -> None:
        self._hyper = hyper
        self._order = np.argsort(labels, kind="stable")
        self._labels = labels[self._order]
        self._sizes = np.bincount(labels)
        stacked = Bags.stack([bags[clip] for clip in self._order])
        self._span = _Span(stacked.whole)
        self._bags = replace(stacked, whole=self._span.coordinates)
        self._cliques = cliques_of(self._bags, self._labels, hyper.largest_decomposed)
        self._start = _initial_weights(self._cliques, hyper.start == "neutral")

    def c2_for(self, similarity: float) -> float:
        """The C₂ at which a clip's mean likeness to its class weighs `similarity` margins."""
        return similarity * self._hyper.c1 / max(self._sizes[self._labels].mean() - 1, 1)

    def train(self, c2: float) -> Trained:
        hyper = self._hyper
        within = np.square(self._sizes).sum()
        pair_ratio = (within - len(self._labels)) / (len(self._labels) ** 2 - within)
        costs = Costs(hyper.c1, float(c2), float(hyper.contrast * c2 * pair_ratio))
        risk = LatentRisk(self._bags, self._labels, self._cliques, costs, self._start)
        solution = minimise(risk, self._start, hyper.tolerance, hyper.iterations)
        whole, local = risk.split(solution.weights)
        parts = self._span.expand(whole), local, risk.regions.totals / self._sizes[:, None]
        model = LatentModel(*(part.astype(np.float32) for part in parts))
        return Trained(model, risk.regions.choice[np.argsort(self._order)], costs, solution)


def _initial_weights(cliques: Sequence[Clique], neutral: bool) -> NDArray[np.float64]:
    """The nearest-mean classifier: on whole clips if `neutral`, else on typical regions too."""
    wholes = np.array([clique.bags.whole.mean(axis=0) for clique in cliques], np.float64)
    blank = np.zeros((len(cliques), cliques[0].bags.regions.shape[1]))
    means: NDArray = np.hstack([wholes, blank if neutral else _typical_regions(cliques)])
    return (means - means.mean(axis=0)).ravel() / _spread(means)


def _typical_regions(cliques: Sequence[Clique]) -> NDArray[np.float32]:
    """(C, E): for each class, the mean of each clip's region that is most typical of it.

    A clip takes no part in judging its own regions: it would vouch for its background.
    """
    centroids = [clique.bags.centroids() for clique in cliques]
    class_means = np.stack([vectors.mean(axis=0) for vectors in centroids])
    means = []
    for label, (clique, vectors) in enumerate(zip(cliques, centroids, strict=True)):
        bags = clique.bags
        fellows = (vectors.sum(axis=0) - vectors) / max(len(bags) - 1, 1)
        directions = fellows - np.delete(class_means, label, axis=0).mean(axis=0)
        typical = np.stack([bags.candidates(clip) @ row for clip, row in enumerate(directions)])
        choice = (typical / _spread(class_means) + bags.bonus).argmax(axis=1)
        means.append(dense(bags.chosen(choice)).mean(axis=0))
    return np.stack(means)


def _spread(means: NDArray) -> float:
    """Dividing by this lets a class's mean win by about the margin."""
    return max(float(means.var(axis=0).sum()), 1e-3)


class _Span:
    """Coordinates for N vectors in their own span, where the best weights lie: at most N wide."""

    def __init__(self, vectors: NDArray[np.float32]) -> None:
        self._vectors = vectors
        self.coordinates = vectors
        self._is_reduced = vectors.shape[1] > 2 * len(vectors)
        if self._is_reduced:
            gram = (vectors @ vectors.T).astype(np.float64)
            # Equal clips make the products singular, and rounding makes them indefinite.
            gram[np.diag_indices_from(gram)] += 1e-6 * np.sqrt(len(gram)) * gram.max() + 1e-12
            self.coordinates = cholesky(gram, lower=True).astype(np.float32)

    def expand(self, weights: NDArray) -> NDArray:
        """Weights on the coordinates, as weights on the vectors."""
        if not self._is_reduced:
            return weights
        shares = solve_triangular(self.coordinates, weights.T, lower=True, trans="T")
        return shares.T.astype(np.float32) @ self._vectors
