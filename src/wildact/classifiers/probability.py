"""Probabilities from scores: a softmax whose temperature is fitted to held-out scores."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

# A label is likely to be wrong if a model that has not seen it is so sure of another.
SUSPECT = 0.8
# With nothing held out, a lead of one margin makes a class e times as likely.
_DEFAULT_TEMPERATURE = 1.0
# The search covers these multiples of the scores' own spread.
_LOG_RANGE = (np.log(1e-2), np.log(1e2))
_BISECTIONS = 14
_ROUNDING = 1e-9
# The best temperature is usually this share of the spread. Its logarithm strays by the second
# number over the root of the rival classes' count, with the heavy tails of Student's t.
_USUAL, _STRAYING, _DEGREES = 0.7, 0.7, 3
_GRID = np.linspace(*_LOG_RANGE, 369)


def softmax(scores: NDArray, temperature: float) -> NDArray[np.float64]:
    """(N, C) probabilities. A score of -inf gives 0."""
    scaled = np.asarray(scores, np.float64) / temperature
    odds = np.exp(scaled - scaled.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def balanced_weights(labels: NDArray) -> NDArray[np.float64]:
    """(N,) weights with mean 1, under which every class weighs the same."""
    _, class_of, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return len(labels) / (len(sizes) * sizes[class_of])


def fit_temperature(scores: NDArray, labels: NDArray) -> float:
    """The temperature that makes the labels of (N, C) held-out scores most likely.

    -inf marks a class that a clip's fold could not train.
    """
    scores, weights, spread, target = _standardised(scores, labels)
    if not spread:
        return _DEFAULT_TEMPERATURE
    finite = np.nan_to_num(scores, neginf=0)
    # At the optimum the expected score equals the labels' own; it falls as temperature rises.
    low, high = _LOG_RANGE
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        expected = weights @ (softmax(scores, np.exp(middle)) * finite).sum(axis=1)
        low, high = (middle, high) if expected > target else (low, middle)
    return float(spread * np.exp((low + high) / 2))


def expected_temperature(scores: NDArray, labels: NDArray) -> float:
    """The same, drawn toward the usual one as far as the held-out clips are too few to tell."""
    scores, weights, spread, target = _standardised(scores, labels)
    if not spread:
        return _DEFAULT_TEMPERATURE
    losses = [weights @ logsumexp(scores / t, axis=1) - target / t for t in np.exp(_GRID)]
    strays = (_GRID - np.log(_USUAL)) * np.sqrt(scores.shape[1] - 1) / _STRAYING
    costs = losses + (_DEGREES + 1) / 2 * np.log1p(strays**2 / _DEGREES)
    return float(spread * np.exp(np.average(_GRID, weights=np.exp(costs.min() - costs))))


def held_out_loss(scores: NDArray, labels: NDArray) -> float:
    """The class-balanced negative log likelihood of the labels, at the fitted temperature."""
    scores, labels = _informative(scores, labels)
    chances = softmax(scores, fit_temperature(scores, labels))[np.arange(len(labels)), labels]
    return float(-balanced_weights(labels) @ np.log(np.maximum(chances, 1e-12)))


def _standardised(scores: NDArray, labels: NDArray) -> tuple[NDArray, NDArray, float, float]:
    """Scores about each clip's mean, over their spread; weights; that spread; the labels' total.

    As in Platt's scaling, a label counts as (N + 1) / (N + 2) certain, so a few correct clips
    never give certainty. The spread is 0 if the scores tell nothing apart.
    """
    scores, labels = _informative(scores, labels)
    known, weights = np.isfinite(scores), balanced_weights(labels)
    finite = np.where(known, scores, 0)
    centred = scores - (finite.sum(axis=1) / known.sum(axis=1))[:, None]
    spread = float(np.sqrt(np.square(centred[known]).sum() / max(known.sum(), 1)))
    if spread <= _ROUNDING * np.abs(finite).max(initial=0):
        return centred, weights, 0, 0
    total = weights @ centred[np.arange(len(labels)), labels] * (1 - 2 / (len(labels) + 2))
    return centred / spread, weights, spread, total / spread


def _informative(scores: NDArray, labels: NDArray) -> tuple[NDArray, NDArray]:
    """The clips whose own class was scored, and at least one other."""
    known = np.isfinite(scores)
    rows = known[np.arange(len(labels)), labels] & (known.sum(axis=1) > 1)
    return scores[rows], labels[rows]
