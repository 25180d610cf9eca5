"""One stretch of a shot in the bundle adjustment, and its normal equations.

Residuals have Cauchy weights. Points, then poses, are eliminated by Schur complements (Triggs et
al. 2000), which leaves a small system in the rig's parameters alone.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled
from wildact.geometry.calibration import model
from wildact.geometry.calibration.model import OF_POINT, POSE_SIZE, RIG_SIZE

# The squared residual, in medians, at which an observation's weight is halved.
_CAUCHY_WIDTH = 9.0
_ANNEALING_TRUST = 0.2

# Added to the diagonal: to hold a parameter, and to keep an undetermined one from running away.
HELD = 1e18
_RIDGE = 1e-3
_ZOOM_RIDGE = 25.0
_ROUNDING = 1e-11
_SHARED, _POINT = RIG_SIZE + 1, OF_POINT.start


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

    def take(self, columns: NDArray) -> Segment:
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
        hessian, coupling, self._points = _normal_equations(
            jacobian, segment.precision * root, residuals * root
        )
        size = len(hessian)
        unexplained = hessian[RIG_SIZE, RIG_SIZE]
        hessian -= coupling.reshape(-1, size).T @ self._points.reshape(-1, size)

        stiffness = np.full(segment.poses.shape, _RIDGE)
        stiffness[0] = HELD
        stiffness[:, model.ZOOM] = np.maximum(
            stiffness[:, model.ZOOM], _ZOOM_RIDGE if zooms else HELD
        )
        top, rest = slice(_SHARED), slice(_SHARED, None)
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
    jacobian: NDArray, scales: NDArray, residuals: NDArray
) -> tuple[NDArray, NDArray, NDArray]:
    """With P = the rig's columns, the residual's and 7 K: the cameras' block (P, P), their
    coupling to the points (N, 3, P), and that divided by each point's own block.
    """
    cameras, coupling, solved = _scale_and_couple(
        jacobian, *map(np.ascontiguousarray, (scales, residuals))
    )
    hessian = np.zeros((coupling.shape[2],) * 2)
    for frame, rows in enumerate(cameras):
        product, own = rows.T @ rows, slice(*(_SHARED + POSE_SIZE * n for n in (frame, frame + 1)))
        hessian[:_SHARED, :_SHARED] += product[:_SHARED, :_SHARED]
        hessian[own, :_SHARED] = product[_SHARED:, :_SHARED]
        hessian[:_SHARED, own] = product[:_SHARED, _SHARED:]
        hessian[own, own] = product[_SHARED:, _SHARED:]
    return hessian, coupling, solved


@compiled(fastmath=True, error_model="numpy")
def _scale_and_couple(jacobian: NDArray, scales: NDArray, residuals: NDArray) -> tuple:
    """Each frame's (4 N, 25) weighted rows of the cameras' columns, and the two couplings."""
    frames, count = jacobian.shape[:2]
    cameras = np.empty((frames, 4 * count, _SHARED + POSE_SIZE))
    coupling = np.zeros((count, 3, _SHARED + POSE_SIZE * frames))
    solved, block = np.empty_like(coupling), np.empty((3, 3))
    for n in range(count):
        block[:] = 0
        for k in range(frames):
            own = np.uint64(_SHARED + POSE_SIZE * k)
            for r in range(4):
                view, xy, row = r >> 1, r & 1, 4 * n + r
                scale = scales[view, xy, k, n]
                for column in range(RIG_SIZE):
                    cameras[k, row, column] = scale * jacobian[k, n, view, xy, column]
                cameras[k, row, RIG_SIZE] = residuals[view, xy, k, n]
                for column in range(POSE_SIZE):
                    slope = jacobian[k, n, view, xy, RIG_SIZE + column]
                    cameras[k, row, _SHARED + column] = scale * slope
                for a in range(3):
                    slope = scale * jacobian[k, n, view, xy, _POINT + a]
                    for b in range(3):
                        block[a, b] += slope * scale * jacobian[k, n, view, xy, _POINT + b]
                    for column in range(_SHARED):
                        coupling[n, a, column] += slope * cameras[k, row, column]
                    for column in range(POSE_SIZE):
                        at = own + np.uint64(column)
                        coupling[n, a, at] += slope * cameras[k, row, _SHARED + column]
        _solve_block(block, coupling[n], solved[n])
    return cameras, coupling, solved


@compiled(inline="always")
def _solve_block(block: NDArray, wanted: NDArray, solved: NDArray) -> None:
    """By the LDL factors of a (3, 3) block with its ridge."""
    first = block[0, 0] * (1 + _ROUNDING) + _RIDGE
    p, q = block[1, 0] / first, block[2, 0] / first
    second = block[1, 1] * (1 + _ROUNDING) + _RIDGE - p * p * first
    r = (block[2, 1] - p * q * first) / second
    third = block[2, 2] * (1 + _ROUNDING) + _RIDGE - q * q * first - r * r * second
    for column in range(wanted.shape[1]):
        x = wanted[0, column]
        y = wanted[1, column] - p * x
        z = (wanted[2, column] - q * x - r * y) / third
        y = y / second - r * z
        solved[0, column], solved[1, column], solved[2, column] = x / first - p * y - q * z, y, z


def _medians(squared: NDArray, visible: NDArray) -> NDArray:
    """(K, 1): each frame's median over what it sees."""
    ordered = np.sort(np.where(visible, squared, np.inf), axis=1)
    middle = np.take_along_axis(ordered, visible.sum(axis=1, keepdims=True) // 2, axis=1)
    return np.where(np.isfinite(middle), middle, 0).clip(min=0.02)
