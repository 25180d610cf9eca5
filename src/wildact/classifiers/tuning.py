"""Choose an SVM's settings, and the weights of the kinds of feature, by cross-validation.

Candidates are averaged, each weighted by the likelihood that it gives the held-out labels. With
many clips that is the best one. With few, whose best is mostly luck, it stays near the middle.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from wildact.classifiers.folds import assign_folds, held_out_accuracy, held_out_scores
from wildact.classifiers.kernels import Vectors, compare, gram, has_features, kernel_for
from wildact.classifiers.machines import MACHINES, squares_machine
from wildact.classifiers.probability import SUSPECT, expected_temperature, held_out_loss, softmax
from wildact.settings.svm import SvmSettings

# The search's time grows with the cube of its clips, and more than these hardly move its result.
_MAX_CLIPS = 2000
# What a kind may weigh, as a share of the whole.
_SHARES = (0, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97, 1)
# An optional kind needs this share of the clips, and is dropped below this weight.
_MOST_CLIPS, _LEAST_WEIGHT = 0.5, 0.04
# One that is not presumed must make the held-out labels e to the `_LUCK` times as likely, and take
# this share off their loss.
_LUCK, _LEAST_GAIN, _JOINING_SHARES = 3.0, 0.04, (0.15, 0.5, 0.95)

type Machine = Callable[[NDArray, NDArray], tuple[NDArray, NDArray]]

# Kernels are compared by the better of these: short vectors need more regularising than long ones.
_PROXIES = [partial(squares_machine, c=c) for c in (0.25, 16)]


@dataclass(frozen=True)
class Choice:
    """`accuracy` is the mean over classes on held-out clips; None if none could be held out.

    `suspects` are the clips that the others contradict: their row, the likelier class, its chance.
    """

    c: float
    gammas: dict[str, float]
    weights: dict[str, float]
    temperature: float
    accuracy: float | None
    suspects: list[tuple[int, int, float]]


@dataclass(frozen=True)
class _Validation:
    labels: NDArray
    folds: NDArray

    def scores(self, kernel: NDArray, machine: Machine) -> NDArray:
        """(N, C) held-out scores; -inf for a class that the other folds lack."""

        def score(held: NDArray, labels: NDArray) -> NDArray:
            columns = kernel.compress(~held, axis=1)
            coefficients, biases = machine(columns[~held], labels)
            return columns[held] @ coefficients + biases

        return held_out_scores(self.labels, self.folds, score)[0]

    def loss(self, kernel: NDArray, machine: Machine) -> float:
        return held_out_loss(self.scores(kernel, machine), self.labels)

    def kernel_loss(self, kernel: NDArray) -> float:
        return min(self.loss(kernel, proxy) for proxy in _PROXIES)


def tune(
    kinds: Mapping[str, Vectors],
    labels: NDArray,
    groups: NDArray,
    settings: SvmSettings,
    seed: int,
    optional: Mapping[str, bool],
) -> Choice:
    """An optional kind that few clips have gets no weight, not even 0."""
    rows = _search_rows(labels, seed)
    labels = labels[rows]
    # With more folds than a class has clips, the held-out clip's class would always be the rarest.
    count = int(np.clip(np.median(np.bincount(labels)), 2, settings.folds))
    validation = _Validation(labels, assign_folds(labels, groups[rows], count, seed))
    gammas, kernels = {}, {}
    for name, vectors in kinds.items():
        if name not in optional or has_features(vectors).mean() >= _MOST_CLIPS:
            own = [vectors[row] for row in rows]
            gammas[name], kernels[name] = _tune_kernel(own, settings, validation)
    stacked = np.stack(list(kernels.values()))
    starting = np.array([optional.get(name, True) for name in kernels])
    weights = np.zeros(len(kernels), np.float32)
    weights[starting] = _weigh(stacked[starting], validation)
    weights = _with_helpful(stacked, weights, validation)
    weights[np.isin(list(kernels), list(optional)) & (weights < _LEAST_WEIGHT)] = 0
    kernel = np.tensordot(weights := weights / weights.sum(), stacked, 1)
    machine = MACHINES[settings.loss]
    c = _average_scale(settings.c, lambda c: validation.loss(kernel, partial(machine, c=c)))
    scores = validation.scores(kernel, partial(machine, c=c))
    temperature = expected_temperature(scores, labels)
    known = np.isfinite(scores[np.arange(len(labels)), labels])
    chances = softmax(scores[known], temperature)
    guesses = zip(
        rows[known].tolist(),
        labels[known],
        chances.argmax(axis=1).tolist(),
        chances.max(axis=1).tolist(),
        strict=True,
    )
    return Choice(
        c,
        gammas,
        dict(zip(kernels, weights.tolist(), strict=True)),
        temperature,
        held_out_accuracy(scores, labels),
        [(row, other, p) for row, label, other, p in guesses if other != label and p >= SUSPECT],
    )


def _search_rows(labels: NDArray, seed: int) -> NDArray[np.intp]:
    """A random subset that takes from each class in turn, so that rare ones stay whole."""
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    turn = np.zeros(len(labels), int)
    for label in np.unique(labels):
        members = labels[shuffled] == label
        turn[members] = np.arange(members.sum())
    return np.sort(shuffled[np.argsort(turn, kind="stable")[:_MAX_CLIPS]])


def _tune_kernel(
    vectors: Vectors, settings: SvmSettings, validation: _Validation
) -> tuple[float, NDArray[np.float32]]:
    kernel = kernel_for(settings.kernel, vectors)
    at = partial(gram, kernel, compare(kernel, vectors, vectors), has_features(vectors))
    gammas = settings.gamma[:1] if kernel == "linear" else settings.gamma
    gamma = _average_scale(gammas, lambda gamma: validation.kernel_loss(at(gamma).matrix))
    return gamma, at(gamma).matrix


def _weigh(kernels: NDArray[np.float32], validation: _Validation) -> NDArray[np.float32]:
    """(kinds,) weights that sum to 1. Each kind in turn is weighed against the others together."""
    count = len(kernels)
    weights = np.full(count, 1 / count, np.float32)
    shares = np.array(_SHARES, np.float32)[:, None]
    # Two kinds have one ratio between them; more are swept twice.
    for kind in range(count - 1) if count <= 2 else [*range(count)] * 2:
        alone = np.eye(count, dtype=np.float32)[kind]
        others = (weights + 1e-6) * (1 - alone)
        candidates = shares * alone + (1 - shares) * others / others.sum()
        losses = [validation.kernel_loss(np.tensordot(row, kernels, 1)) for row in candidates]
        weights = _average(candidates, losses).astype(np.float32)
    return weights


def _with_helpful(
    kernels: NDArray[np.float32], weights: NDArray[np.float32], validation: _Validation
) -> NDArray[np.float32]:
    """Kinds without weight join, the best first, for as long as one gains more than luck would."""
    shares = np.array(_JOINING_SHARES, np.float32)[:, None]
    waiting = np.eye(len(weights), dtype=np.float32)[weights == 0]
    while len(waiting):
        candidates = shares * waiting[:, None] + (1 - shares) * weights
        now, *losses = (
            validation.kernel_loss(np.tensordot(row, kernels, 1))
            for row in (weights, *candidates.reshape(-1, len(weights)))
        )
        table = np.reshape(losses, (len(waiting), -1))
        gains = now - table.min(axis=1)
        helpful = gains > max(_LUCK, _LEAST_GAIN * now)
        if not helpful[best := gains.argmax()]:
            break
        weights = _average(candidates[best], table[best].tolist()).astype(np.float32)
        waiting = waiting[helpful & (np.arange(len(waiting)) != best)]
    return weights


def _average(candidates: NDArray, losses: Sequence[float]) -> NDArray:
    return np.average(candidates, axis=0, weights=np.exp(min(losses) - np.array(losses)))


def _average_scale(values: Sequence[float], loss: Callable[[float], float]) -> float:
    if len(values) == 1:
        return values[0]
    return float(np.exp(_average(np.log(values), [loss(value) for value in values])))
