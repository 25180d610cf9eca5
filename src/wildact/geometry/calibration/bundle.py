"""Bundle adjustment of one rig over several segments, each with its own poses and points.

Residuals have Cauchy weights. Points, then poses, are eliminated by Schur complements (Triggs et
al. 2000), which leaves a small system in the rig's parameters, and so their covariance.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from wildact.geometry.calibration import model
from wildact.geometry.calibration.model import OF_POINT, OF_POSE, OF_RIG, POSE_SIZE, RIG_SIZE

# The squared residual, in medians, at which an observation's weight is halved.
_CAUCHY_WIDTH = 9.0
_ANNEALING_TRUST = 0.2
_MAX_STEP = 0.3
_CORRECTIONS = 3
_CORRECTOR_DAMPING = 100.0
_SETTLED_GAIN = 0.03
_HELD = 1e18
_RIDGE = 1e-3
_ROUNDING = 1e-11


@dataclass(frozen=True)
class Segment:
    """What was seen of N points at K key frames, and the present estimate of both.

    seen, precision: (2, 2, K, N) as view, xy, frame, point; precision is 1 / error, or 0 if unseen.
    poses: (K, 7); the first is held. points: (3, N).
    noise: (K, 1), the median squared residual, in errors. trust: what a squared residual costs.
    """

    seen: NDArray
    precision: NDArray
    poses: NDArray
    points: NDArray
    noise: NDArray
    trust: float = 1.0

    @property
    def visible(self) -> NDArray[np.bool_]:
        """(K, N)"""
        return self.precision[0, 0] > 0

    def take(self, columns: NDArray) -> "Segment":
        return replace(
            self,
            seen=self.seen[..., columns],
            precision=self.precision[..., columns],
            points=self.points[:, columns],
        )

    def residuals(self, rig: NDArray) -> NDArray:
        """(2, 2, K, N), in half diagonals."""
        return (model.project(rig, self.poses, self.points)[0] - self.seen) * (self.precision > 0)

    def squared(self, rig: NDArray) -> NDArray:
        """(K, N) squared residuals, in errors."""
        return ((self.residuals(rig) * self.precision) ** 2).sum(axis=(0, 1))


@dataclass(frozen=True)
class Prior:
    """Independent normal priors on the rig; a spread of 0 fixes a parameter at its mean."""

    mean: NDArray
    spread: NDArray
    zooms: bool = False

    def scores(self, rig: NDArray) -> NDArray:
        """Each free parameter's distance from its mean, in spreads."""
        return (rig - self.mean) / np.where(self.spread, self.spread, np.inf)

    def fix(self, parameter: int, value: float) -> "Prior":
        mean, spread = self.mean.copy(), self.spread.copy()
        mean[parameter], spread[parameter] = value, 0
        return replace(self, mean=mean, spread=spread)


@dataclass(frozen=True)
class Fit:
    """cost: minus the log posterior. log_evidence: by Laplace's approximation.

    disparity_slopes: (N, RIG_SIZE), how the first segment's disparities follow the rig's parameters.
    """

    rig: NDArray
    segments: list[Segment]
    cost: float
    log_evidence: float
    covariance: NDArray
    disparity_slopes: NDArray

    @property
    def residual(self) -> float:
        """The median distance from where a point is seen to where it is put, in the best segment."""
        return min(
            float(
                np.median(np.sqrt((each.residuals(self.rig) ** 2).sum(axis=(0, 1)))[each.visible])
            )
            for each in self.segments
        )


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
            _System(rig, segment, prior.zooms, anneal, weight)
            for segment, weight in zip_longest(segments, weights)
        ]
        self.segments = [system.segment for system in self._systems]
        reduced = np.sum([system.reduced for system in self._systems], axis=0)
        self._hessian, self._gradient = reduced[OF_RIG, OF_RIG], reduced[OF_RIG, RIG_SIZE]
        self._scores = prior.scores(rig)
        self._scaled = np.outer(prior.spread, prior.spread) * self._hessian + np.eye(RIG_SIZE)
        self.cost = sum(system.cost for system in self._systems) + self._scores @ self._scores / 2

    def advance(self, length: float, corrections: int) -> "_State":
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
        damping[model.LOG_FOCAL] = _HELD
        correction = -spread * np.linalg.solve(self._scaled + np.diag(damping), slope)
        onward = -spread * np.linalg.solve(self._scaled, slope) - correction
        excess = max(abs(onward[model.LOG_FOCAL]), 3 * abs(onward[model.DISTORTION])) / _MAX_STEP
        return to_fixed + correction + length * onward / max(excess, 1)

    def _moved(self, length: float, weights: Sequence[NDArray]) -> "_State":
        step = self._step(length)
        rig = np.where(self._prior.spread, self.rig + step, self._prior.mean)
        segments = [system.moved(step) for system in self._systems]
        return _State(rig, segments, self._prior, weights=weights)


class _System:
    """One segment's normal equations. The residual rides along as a last column of the rig's."""

    def __init__(
        self,
        rig: NDArray,
        segment: Segment,
        zooms: bool,
        anneal: bool,
        weights: NDArray | None = None,
    ) -> None:
        places, jacobian = model.project(rig, segment.poses, segment.points)
        residuals = (places - segment.seen) * segment.precision
        squared = (residuals**2).sum(axis=(0, 1))
        if anneal:
            noise = _medians(squared, segment.visible)
            segment = replace(segment, noise=noise, trust=_ANNEALING_TRUST / np.median(noise))
        width = _CAUCHY_WIDTH * segment.noise
        self.segment = segment
        self.cost = float(segment.trust * (width * np.log1p(squared / width)).sum() / 2)

        self.weights = segment.trust / (1 + squared / width)
        root = np.sqrt(self.weights if weights is None else weights)
        jacobian *= segment.precision * root
        shared = np.concatenate([jacobian[OF_RIG], (residuals * root)[None]])
        hessian, coupling, blocks = _normal_equations(shared, jacobian[OF_POSE], jacobian[OF_POINT])

        blocks += (_RIDGE + _ROUNDING * blocks) * np.eye(3)
        self._points = np.linalg.inv(blocks) @ coupling
        size = len(hessian)
        unexplained = hessian[RIG_SIZE, RIG_SIZE]
        hessian -= coupling.reshape(-1, size).T @ self._points.reshape(-1, size)

        stiffness = np.full(segment.poses.shape, _RIDGE)
        stiffness[0] = _HELD
        stiffness[:, model.ZOOM] = np.maximum(stiffness[:, model.ZOOM], 25 if zooms else _HELD)
        top, rest = slice(RIG_SIZE + 1), slice(RIG_SIZE + 1, None)
        self._poses = np.linalg.solve(
            hessian[rest, rest] + np.diag(stiffness.ravel() + _ROUNDING * hessian.diagonal()[rest]),
            hessian[rest, top],
        )
        self.reduced = hessian[top, top] - hessian[top, rest] @ self._poses
        self.gain = (unexplained - self.reduced[RIG_SIZE, RIG_SIZE]) / 2
        self.disparity_slopes = -self._points[:, 2, :RIG_SIZE]

    def moved(self, rig_step: NDArray) -> Segment:
        """The segment after the rig's step, with the best poses and points for that."""
        shared = np.append(rig_step, 1)
        poses = -self._poses @ shared
        points = -self._points @ np.concatenate([shared, poses])
        return replace(
            self.segment,
            poses=self.segment.poses + poses.reshape(-1, POSE_SIZE),
            points=self.segment.points + points.T,
        )


def _normal_equations(
    shared: NDArray, pose: NDArray, point: NDArray
) -> tuple[NDArray, NDArray, NDArray]:
    """From three (columns, 2, 2, K, N) Jacobians, with P = shared columns + 7 K:

    the cameras' block (P, P), their coupling to the points (N, 3, P), and the points' (N, 3, 3).
    """
    top, (frames, count) = len(shared), shared.shape[-2:]
    cameras = np.concatenate([shared, pose]).reshape(-1, 4, frames, count)
    point = point.reshape(3, 4, frames, count)
    by_frame = cameras.transpose(2, 0, 1, 3).reshape(frames, len(cameras), -1)
    products = by_frame @ by_frame.mT
    hessian = np.zeros((top + POSE_SIZE * frames,) * 2)
    for frame, product in enumerate(products):
        rows = np.r_[:top, top + POSE_SIZE * frame : top + POSE_SIZE * (frame + 1)]
        hessian[np.ix_(rows, rows)] += product
    with_shared = np.einsum("aikn,bikn->nab", point, cameras[:top])
    with_poses = np.einsum("aikn,bikn->nakb", point, cameras[top:]).reshape(count, 3, -1)
    blocks = np.einsum("aikn,bikn->nab", point, point)
    return hessian, np.concatenate([with_shared, with_poses], axis=2), blocks


def _medians(squared: NDArray, visible: NDArray) -> NDArray:
    """(K, 1): each frame's median over what it sees."""
    ordered = np.sort(np.where(visible, squared, np.inf), axis=1)
    middle = np.take_along_axis(ordered, visible.sum(axis=1, keepdims=True) // 2, axis=1)
    return np.where(np.isfinite(middle), middle, 0).clip(min=0.02)
