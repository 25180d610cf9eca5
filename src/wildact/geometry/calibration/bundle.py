"""Bundle adjustment of one rig over several segments, each with its own poses and points.

Gauss-Newton with Cauchy weights. Points, then poses, are eliminated by Schur complements (Triggs et
al. 2000), which leaves a small system in the rig's parameters, and so their covariance.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from wildact.geometry.calibration import model
from wildact.geometry.calibration.model import OF_POINT, OF_POSE, OF_RIG, POSE_SIZE, RIG_SIZE

# The squared residual, in medians, at which an observation's weight is halved.
_CAUCHY_WIDTH = 9.0
_MAX_LOG_FOCAL_STEP = 0.3
_MAX_DISTORTION_STEP = 0.1
_SETTLED_GAIN = 0.02
_HELD = 1e18
_RIDGE = 1e-3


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

    def fix(self, parameter: int, value: float) -> "Prior":
        mean, spread = self.mean.copy(), self.spread.copy()
        mean[parameter], spread[parameter] = value, 0
        return replace(self, mean=mean, spread=spread)


@dataclass(frozen=True)
class Fit:
    """cost: minus the log posterior. log_evidence: by Laplace's approximation.

    disparity_slopes: (N, 12), how the first segment's disparities follow the rig's parameters.
    """

    rig: NDArray
    segments: list[Segment]
    cost: float
    log_evidence: float
    covariance: NDArray
    disparity_slopes: NDArray


def adjust(
    rig: NDArray, segments: Sequence[Segment], prior: Prior, iterations: int, anneal: bool = False
) -> Fit:
    """The best fit found. With `anneal` the noise follows the residuals down, and the last is kept.

    The optimum lies in a curved valley, which a step leaves and the next one regains. So steps are
    not required to descend; they are only shortened once they have failed to twice.
    """
    fits: list[Fit] = []
    free = prior.spread > 0
    for _ in range(iterations + 1):
        systems = [_System(rig, segment, prior.zooms, anneal) for segment in segments]
        hessian = sum(system.reduced[:RIG_SIZE, :RIG_SIZE] for system in systems)
        gradient = sum(system.reduced[:RIG_SIZE, RIG_SIZE] for system in systems)
        scaled = np.outer(prior.spread, prior.spread) * hessian + np.eye(RIG_SIZE)
        covariance = np.outer(prior.spread, prior.spread) * np.linalg.inv(scaled)
        home = prior.mean - rig
        step = home - covariance @ (gradient + hessian @ home)

        cost = sum(system.cost for system in systems)
        cost += ((home[free] / prior.spread[free]) ** 2).sum() / 2
        feasible = np.allclose(home[~free], 0, atol=1e-12)
        if feasible:
            evidence = -cost - np.linalg.slogdet(scaled)[1] / 2
            current = [system.segment for system in systems]
            fits.append(Fit(rig, current, cost, evidence, covariance, systems[0].disparity_slopes))
            gain = step @ hessian @ step / 2 + sum(system.gain for system in systems)
            if gain < _SETTLED_GAIN * (1 + 4 * anneal):
                break
        length = _step_length(step, [] if anneal else fits) if feasible else 1.0
        rig = rig + length * step
        segments = [system.moved(step, length) for system in systems]
    return fits[-1] if anneal else min(fits, key=lambda fit: fit.cost)


def locate(rig: NDArray, segment: Segment, zooms: bool, iterations: int) -> Segment:
    """Fit the poses alone, from afar. The weights narrow on to the majority: the background."""
    for _ in range(iterations):
        system = _System(rig, segment, zooms, anneal=True, hold_points=True)
        segment = system.moved(np.zeros(RIG_SIZE), 1.0)
    return segment


def _step_length(step: NDArray, fits: Sequence[Fit]) -> float:
    excess = max(
        abs(step[model.LOG_FOCAL]) / _MAX_LOG_FOCAL_STEP,
        abs(step[model.DISTORTION]) / _MAX_DISTORTION_STEP,
        1,
    )
    failures = len(fits) - 1 - int(np.argmin([fit.cost for fit in fits])) if fits else 0
    return 0.5 ** max(failures - 2, 0) / excess


class _System:
    """One segment's normal equations. The residual rides along as a last column of the rig's."""

    def __init__(
        self, rig: NDArray, segment: Segment, zooms: bool, anneal: bool, hold_points: bool = False
    ) -> None:
        places, jacobian = model.project(rig, segment.poses, segment.points)
        residuals = (places - segment.seen) * segment.precision
        squared = (residuals**2).sum(axis=(0, 1))
        if anneal:
            segment = replace(segment, noise=_medians(squared, segment.visible))
        width = _CAUCHY_WIDTH * segment.noise
        self.segment = segment
        self.cost = float(segment.trust * (width * np.log1p(squared / width)).sum() / 2)

        root = np.sqrt(segment.trust / (1 + squared / width))
        jacobian *= segment.precision * root
        shared = np.concatenate([jacobian[OF_RIG], (residuals * root)[None]])
        hessian, coupling, blocks = _normal_equations(shared, jacobian[OF_POSE], jacobian[OF_POINT])

        blocks += (_HELD if hold_points else _RIDGE) * np.eye(3)
        self._points = np.linalg.inv(blocks) @ coupling
        size = len(hessian)
        unexplained = hessian[RIG_SIZE, RIG_SIZE]
        hessian -= coupling.reshape(-1, size).T @ self._points.reshape(-1, size)

        stiffness = np.full(segment.poses.shape, _RIDGE)
        stiffness[0] = _HELD
        stiffness[:, model.ZOOM] = np.maximum(stiffness[:, model.ZOOM], 25 if zooms else _HELD)
        top, rest = slice(RIG_SIZE + 1), slice(RIG_SIZE + 1, None)
        self._poses = np.linalg.solve(
            hessian[rest, rest] + np.diag(stiffness.ravel()), hessian[rest, top]
        )
        self.reduced = hessian[top, top] - hessian[top, rest] @ self._poses
        self.gain = (unexplained - self.reduced[RIG_SIZE, RIG_SIZE]) / 2
        self.disparity_slopes = -self._points[:, 2, :RIG_SIZE]

    def moved(self, rig_step: NDArray, length: float) -> Segment:
        """The segment after `length` of the rig's step, with the best poses and points for that."""
        shared = np.append(length * rig_step, 1)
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
