"""One stretch of a shot in the bundle adjustment, and its normal equations.

Residuals have Cauchy weights. Points, then poses, are eliminated by Schur complements (Triggs et
al. 2000), which leaves a small system in the rig's parameters alone.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from wildact.geometry.calibration import model
from wildact.geometry.calibration.model import OF_POINT, OF_POSE, OF_RIG, POSE_SIZE, RIG_SIZE

# The squared residual, in medians, at which an observation's weight is halved.
_CAUCHY_WIDTH = 9.0
_ANNEALING_TRUST = 0.2

# Added to the diagonal: to hold a parameter, and to keep an undetermined one from running away.
HELD = 1e18
_RIDGE = 1e-3
_ZOOM_RIDGE = 25.0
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

    def median_residual(self, rig: NDArray) -> float:
        distances = np.linalg.norm(self.residuals(rig), axis=(0, 1))
        return float(np.median(distances[self.visible]))

    def squared(self, rig: NDArray) -> NDArray:
        """(K, N) squared residuals, in errors."""
        return ((self.residuals(rig) * self.precision) ** 2).sum(axis=(0, 1))


class System:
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
        stiffness[0] = HELD
        stiffness[:, model.ZOOM] = np.maximum(
            stiffness[:, model.ZOOM], _ZOOM_RIDGE if zooms else HELD
        )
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
