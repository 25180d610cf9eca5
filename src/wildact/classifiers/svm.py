"""The whole-clip classifier: one-against-rest SVMs on a weighted sum of kernels, one a kind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wildact.classifiers.kernels import (
    Vectors,
    batches,
    compare,
    gram,
    has_features,
    kernel_for,
    similarity,
)
from wildact.classifiers.machines import MACHINES
from wildact.classifiers.probability import softmax
from wildact.classifiers.tuning import tune
from wildact.encoding.encoded import Sample
from wildact.settings.svm import SvmSettings
from wildact.storage.state import State

# A clip without any feature lies on the margin of "the rest" for every class.
_EMPTY_SCORE = -1.0


@dataclass(frozen=True)
class Term:
    """What one kind adds to the scores: similarity to `anchors` @ coefficients + offsets.

    anchors: (M, D), the training clips, or with the linear kernel one weight vector a class.
    coefficients: (M, C). offsets: (C,).
    """

    kernel: str
    rate: float
    anchors: NDArray[np.float32]
    coefficients: NDArray[np.float64]
    offsets: NDArray[np.float64]

    def scores(self, vectors: Vectors) -> NDArray[np.float64]:
        table = compare(self.kernel, vectors, self.anchors)
        scores = similarity(self.kernel, table, self.rate) @ self.coefficients + self.offsets
        return scores * has_features(vectors)[:, None]

    def gradient(self, vector: NDArray[np.float32], label: int) -> NDArray[np.float32]:
        """(D,): how the class's score grows as the vector turns. For chi2, as rbf has it."""
        weights = self.coefficients[:, label]
        if self.kernel != "linear":
            near = similarity(self.kernel, compare(self.kernel, [vector], self.anchors), self.rate)
            weights = 2 * self.rate * weights * near[0]
        return weights.astype(np.float32) @ self.anchors


@dataclass(frozen=True)
class Svm:
    """`summary` says what cross-validation chose. Its `suspects` are no part of its state."""

    terms: dict[str, Term]
    biases: NDArray[np.float64]
    temperature: float
    summary: dict[str, Any]
    suspects: Sequence[tuple[int, int, float]] = ()

    def state(self) -> State:
        terms = {name: vars(term) for name, term in self.terms.items()}
        kept = {name: value for name, value in vars(self).items() if name != "suspects"}
        return kept | {"terms": terms}

    def scores(self, samples: Sequence[Sample]) -> NDArray[np.float64]:
        """(N, C); above 0 on a class's own side of its boundary."""
        scores = np.tile(self.biases, (len(samples), 1))
        described = np.zeros(len(samples), bool)
        for name, term in self.terms.items():
            vectors = _vectors(samples, name)
            scores += term.scores(vectors)
            described |= has_features(vectors)
        scores[~described] = _EMPTY_SCORE
        return scores

    def probabilities(self, scores: NDArray) -> NDArray[np.float64]:
        return softmax(scores, self.temperature)


def fit(
    samples: Sequence[Sample],
    labels: NDArray,
    groups: NDArray,
    settings: SvmSettings,
    seed: int,
    optional: Mapping[str, bool] | None = None,
) -> Svm:
    """`labels` run from 0 to C - 1, and all occur. No held-out fold separates a group.

    `optional` has the kinds that may be left out, and whether each is presumed to help.
    """
    kinds = {name: _vectors(samples, name) for name in samples[0].kinds}
    choice = tune(kinds, labels, groups, settings, seed, optional or {})
    kinds = {name: vectors for name, vectors in kinds.items() if choice.weights.get(name)}
    kernels = {name: kernel_for(settings.kernel, vectors) for name, vectors in kinds.items()}
    total = np.zeros((len(samples), len(samples)))
    scalings = {}
    for name, vectors in kinds.items():
        table = compare(kernels[name], vectors, vectors)
        own = gram(kernels[name], table, has_features(vectors), choice.gammas[name])
        total += np.float32(choice.weights[name]) * own.matrix
        scalings[name] = (own.means, own.gain * choice.weights[name], own.rate)
    coefficients, biases = MACHINES[settings.loss](total, labels, choice.c)
    terms = {
        name: _term(kernels[name], vectors, coefficients, *scalings[name])
        for name, vectors in kinds.items()
    }
    summary = {
        "c": choice.c,
        "gamma": {name: choice.gammas[name] for name in kinds if kernels[name] != "linear"},
        "weights": choice.weights,
        "held_out_accuracy": choice.accuracy,
    }
    return Svm(terms, biases, choice.temperature, summary, choice.suspects)


def load(state: State) -> Svm:
    terms = {name: Term(**term) for name, term in state["terms"].items()}
    return Svm(terms, state["biases"], state["temperature"], state["summary"])


def _vectors(samples: Sequence[Sample], kind: str) -> list[NDArray[np.float32]]:
    return [sample.kinds[kind].whole for sample in samples]


def _term(
    kernel: str, vectors: Vectors, coefficients: NDArray, means: NDArray, gain: float, rate: float
) -> Term:
    """Fold the kernel's centring and scale into the coefficients."""
    present = has_features(vectors)[:, None]
    average = (coefficients * present).sum(axis=0) / max(present.sum(), 1)
    coefficients = gain * present * (coefficients - average)
    offsets = -means @ coefficients
    if kernel != "linear":
        return Term(kernel, rate, np.asarray(vectors), coefficients, offsets)
    weights = sum(
        coefficients[rows].T @ np.asarray(vectors[rows]) for rows in batches(len(vectors))
    )
    return Term(kernel, rate, np.asarray(weights, np.float32), np.eye(len(offsets)), offsets)
