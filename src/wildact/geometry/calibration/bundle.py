"""Bundle adjustment of one rig over several segments, each with its own poses and points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from wildact.geometry.calibration import model
from wildact.geometry.calibration.model import OF_RIG, RIG_SIZE
from wildact.geometry.calibration.segment import HELD, Segment, System

# The longest step in log f.
_MAX_STEP = 0.3
_CORRECTIONS = 3
# In units of the prior's stiffness.
_CORRECTOR_DAMPING = 100.0
_SETTLED_GAIN = 0.03


@dataclass(frozen=True)
class Prior:
    """Independent normal priors on the rig; a spread of 0 fixes a parameter at its mean."""

    mean: NDArray
    spread: NDArray
    zooms: bool = False

    def scores(self, rig: NDArray) -> NDArray:
        """Each free parameter's distance from its mean, in spreads."""
        return (rig - self.mean) / np.where(self.spread, self.spread, np.inf)

    def fix(self, parameter: int, value: float) -> Prior:
        mean, spread = self.mean.copy(), self.spread.copy()
        mean[parameter], spread[parameter] = value, 0
        return replace(self, mean=mean, spread=spread)


@dataclass(frozen=True)
class Fit:
    """cost: minus the log posterior. log_evidence: by Laplace's approximation.

    disparity_slopes: (N, RIG_SIZE), how the first segment's disparities follow the rig.
    """

    rig: NDArray
    segments: list[Segment]
    cost: float
    log_evidence: float
    covariance: NDArray
    disparity_slopes: NDArray

    @property
    def residual(self) -> float:
        """The best segment's median distance from where a point is seen to where it is put."""
        return min(each.median_residual(self.rig) for each in self.segments)


def adjust(
    rig: NDArray, segments: Sequence[Segment], prior: Prior, iterations: int, anneal: bool = False
) -> Fit:
    """Minimise the cost. With `anneal`, the noise follows the residuals down."""
    state = _State(rig, segments, prior, anneal)
    if (rig != prior.mean)[prior.spread == 0].any():
        state = state.advance(0.0, corrections=2 * _CORRECTIONS)
        state = _State(state.rig, state.segments, prior, anneal)
    length = 1.0
    for _ in range(iterations):
        if state.gain(length) < _SETTLED_GAIN:
            break
        trial = state.advance(length, _CORRECTIONS)
        if trial.cost < state.cost:
            state = _State(trial.rig, trial.segments, prior, anneal) if anneal else trial
            length = min(2 * length, 1)
        else:
            length /= 3
    return state.fit()


class _State:
    """The whole problem, linearised, with its own robust weights or those given."""

    def __init__(
        self,
        rig: NDArray,
        segments: Sequence[Segment],
        prior: Prior,
        anneal: bool = False,
        weights: Sequence[NDArray] = (),
    ) -> None:
        self.rig, self._prior = rig, prior
        self._systems = [
            System(rig, segment, prior.zooms, anneal, weight)
            for segment, weight in zip_longest(segments, weights)
        ]
        self.segments = [system.segment for system in self._systems]
        reduced = np.sum([system.reduced for system in self._systems], axis=0)
        self._hessian, self._gradient = reduced[OF_RIG, OF_RIG], reduced[OF_RIG, RIG_SIZE]
        self._scores = prior.scores(rig)
        self._scaled = np.outer(prior.spread, prior.spread) * self._hessian + np.eye(RIG_SIZE)
        self.cost = sum(system.cost for system in self._systems) + self._scores @ self._scores / 2

    def advance(self, length: float, corrections: int) -> _State:
        """A share of the Gauss-Newton step, then back to the valley's floor if that has left it.

        The focal length trades against toe-in and shift along a narrow, curved valley, in which
        plain damping would creep. Off its floor every point looks wrong, so the weights are kept.
        """
        weights = [system.weights for system in self._systems]
        state = self._moved(length, weights)
        for _ in range(corrections):
            if state.gain(0) < max(self.gain(length) / 5, _SETTLED_GAIN) or (
                length and state.cost < self.cost
            ):
                break
            state = state._moved(0, weights)
        return state

    def gain(self, length: float) -> float:
        """About the fall in cost that a step expects."""
        step = self._step(length)
        scores = self._prior.scores(self.rig + step) - self._scores
        of_rig = (step @ self._hessian @ step + scores @ scores) / 2
        return of_rig + sum(system.gain for system in self._systems)

    def fit(self) -> Fit:
        spread = self._prior.spread
        return Fit(
            self.rig,
            self.segments,
            self.cost,
            -self.cost - np.linalg.slogdet(self._scaled)[1] / 2,
            np.outer(spread, spread) * np.linalg.inv(self._scaled),
            self._systems[0].disparity_slopes,
        )

    def _step(self, length: float) -> NDArray:
        """A step of length 0 only corrects: it holds f, and moves what the data pin down firmly."""
        spread = self._prior.spread
        to_fixed = np.where(spread, 0, self._prior.mean - self.rig)
        slope = spread * (self._gradient + self._hessian @ to_fixed) + self._scores
        damping = np.full(RIG_SIZE, _CORRECTOR_DAMPING)
        damping[model.LOG_FOCAL] = HELD
        correction = -spread * np.linalg.solve(self._scaled + np.diag(damping), slope)
        onward = -spread * np.linalg.solve(self._scaled, slope) - correction
        excess = max(abs(onward[model.LOG_FOCAL]), 3 * abs(onward[model.DISTORTION])) / _MAX_STEP
        return to_fixed + correction + length * onward / max(excess, 1)

    def _moved(self, length: float, weights: Sequence[NDArray]) -> _State:
        step = self._step(length)
        rig = np.where(self._prior.spread, self.rig + step, self._prior.mean)
        segments = [system.moved(step) for system in self._systems]
        return _State(rig, segments, self._prior, weights=weights)
