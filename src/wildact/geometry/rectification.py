"""Turn both views so that a point lies on the same row in each (Fusiello et al. 2000).

The left camera turns as little as it can, so a rig whose right camera is on the left stays upright
and gets a negative baseline. A vertical rig's pictures are turned on their side.
"""

from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from wildact.core.errors import ClipRejected
from wildact.geometry.rig import Rig
from wildact.video.viewport import Viewport

# Undoing a wide lens or a strong toe-in stretches the edges; past this they are cropped.
_MAX_GROWTH = 1.5
# Nearer than this to the line of sight, the baseline leaves no usable planar rectification.
_MIN_BASELINE_ANGLE = np.radians(40)
_IDENTITY_TOLERANCE_PX = 0.01
_UNDISTORTION = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-4)


class Rectification:
    """Rectified pictures of `width` × `height`, at the viewport's scale, holding the left view.

    fx, fy, cx, cy: the rectified left camera. The right one differs only in `cx_right`.
    baseline: the right camera's place along the rectified x axis, in the unit of the rig's T.
    rotation: (3, 3), from the rectified axes to the left camera's.
    identity: whether the views are rectified as they come.

    Disparity, x_left − x_right, is fx · baseline / Z + cx − cx_right. The right picture stays
    centred, so disparities are about those of the source, and may have either sign.
    """

    def __init__(self, rig: Rig, viewport: Viewport) -> None:
        self.rotation = rectified_axes(rig)
        self.baseline = float(self.rotation[:, 0] @ rig.right_centre)
        self._viewport = viewport
        scaling = _scaling(viewport)
        self._left = _View(scaling @ rig.M1, rig.D1, self.rotation.T)
        self._right = _View(scaling @ rig.M2, rig.D2, self.rotation.T @ rig.R.T)
        self.fx, self.fy = float(self._left.matrix[0, 0]), float(self._left.matrix[1, 1])

        outline = _outline(viewport.width, viewport.height)
        centre = np.array([[viewport.width - 1, viewport.height - 1]]) / 2
        focal = np.array([self.fx, self.fy])
        left, right = (view.rays(outline) * focal for view in (self._left, self._right))
        left_centre = self._left.rays(centre)[0] * focal
        sides = 2 * centre[0] if abs(self.rotation[0, 0]) > 0.7 else 2 * centre[0, ::-1]
        low = np.maximum(left.min(axis=0), left_centre - _MAX_GROWTH * sides / 2)
        high = np.minimum(left.max(axis=0), left_centre + _MAX_GROWTH * sides / 2)
        self.width, self.height = (int(side) + 1 for side in np.rint(high - low))
        self.cx, self.cy = -float(low[0]), -float(low[1])
        self.cx_right = self.cx + float(left_centre[0] - self._right.rays(centre)[0, 0] * self.fx)

        moved = np.abs([left - low - outline, np.add(right, [self.cx_right, self.cy]) - outline])
        self.identity = bool(moved.max() < _IDENTITY_TOLERANCE_PX)

    @property
    def disparity_at_infinity(self) -> float:
        return self.cx - self.cx_right

    def remap(self, left: NDArray, right: NDArray) -> tuple[NDArray, NDArray]:
        """Rectify two pictures of the viewport's size. Edge pixels fill what a view lacks."""
        if self.identity:
            return left, right
        left, right = (
            cv2.remap(picture, *maps, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
            for picture, maps in zip((left, right), self._maps, strict=True)
        )
        return left, right

    @cached_property
    def seen(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """(height, width) for each view: the rectified pixels that it really has."""
        width, height = self._viewport.width, self._viewport.height
        left, right = (
            (x > -0.5) & (x < width - 0.5) & (y > -0.5) & (y < height - 0.5) for x, y in self._maps
        )
        return left, right

    def from_source(
        self, x: ArrayLike, y: ArrayLike, right: bool = False
    ) -> tuple[NDArray, NDArray]:
        """Source pixels of the left (or right) view, as rectified pixels of the same shape."""
        u, v = self._viewport.from_source(*np.broadcast_arrays(_floats(x), _floats(y)))
        if self.identity or not np.size(u):
            return u, v
        view, cx = (self._right, self.cx_right) if right else (self._left, self.cx)
        rays = view.rays(np.stack([u, v], axis=-1)).reshape(*np.shape(u), 2)
        return rays[..., 0] * self.fx + cx, rays[..., 1] * self.fy + self.cy

    def to_source(self, x: ArrayLike, y: ArrayLike) -> tuple[NDArray, NDArray]:
        """Rectified pixels of the left view, as source pixels of the same shape."""
        u, v = np.broadcast_arrays(_floats(x), _floats(y))
        if not self.identity and u.size:
            pixels = self._left.pixels(self.rays(u, v)).reshape(*u.shape, 2)
            u, v = pixels[..., 0], pixels[..., 1]
        return self._viewport.to_source(u, v)

    def rays(self, x: NDArray, y: NDArray) -> NDArray:
        """(..., 3): the points at depth 1 behind rectified left pixels, in the rectified axes."""
        return np.stack([(x - self.cx) / self.fx, (y - self.cy) / self.fy, np.ones_like(x)], -1)

    @cached_property
    def _maps(self) -> list[tuple[NDArray, NDArray]]:
        return [
            cv2.initUndistortRectifyMap(
                view.matrix,
                view.distortion,
                view.turn,
                np.array([[self.fx, 0, cx], [0, self.fy, self.cy], [0, 0, 1]]),
                (self.width, self.height),
                cv2.CV_32FC1,
            )
            for view, cx in ((self._left, self.cx), (self._right, self.cx_right))
        ]


def rectified_axes(rig: Rig) -> NDArray[np.float64]:
    """(3, 3): the rectified axes as columns, in the left camera's axes."""
    along = rig.right_centre / np.linalg.norm(rig.right_centre)
    if max(abs(along[2]), abs(rig.R[2] @ along)) > np.cos(_MIN_BASELINE_ANGLE):
        raise ClipRejected(
            "one camera is in front of the other, or they face each other, "
            "so the views cannot be rectified. Use views taken side by side"
        )
    x = along * np.sign(along[np.argmax(np.abs(along[:2]))])
    y = np.cross([0.0, 0.0, 1.0], x)
    y /= np.linalg.norm(y)
    return np.stack([x, y, np.cross(x, y)], axis=1)


class _View:
    """One camera in the viewport's pixels; `turn` takes its axes to the rectified ones."""

    def __init__(self, matrix: NDArray, distortion: NDArray, turn: NDArray) -> None:
        self.matrix, self.distortion, self.turn = matrix, distortion, turn

    def rays(self, pixels: NDArray) -> NDArray:
        points = _floats(pixels).reshape(-1, 1, 2)
        rays = cv2.undistortPoints(
            points, self.matrix, self.distortion, R=self.turn, criteria=_UNDISTORTION
        )
        return rays.reshape(-1, 2)

    def pixels(self, rays: NDArray) -> NDArray:
        points = rays.reshape(-1, 3) @ self.turn
        return cv2.projectPoints(points, np.zeros(3), np.zeros(3), self.matrix, self.distortion)[0]


def _floats(values: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(values, np.float64)


def _scaling(viewport: Viewport) -> NDArray[np.float64]:
    """(3, 3), from source pixels to the viewport's."""
    x, y = viewport.from_source(np.array([0.0, 1.0]), np.array([0.0, 1.0]))
    return np.array([[x[1] - x[0], 0, x[0]], [0, y[1] - y[0], y[0]], [0, 0, 1]], np.float64)


def _outline(width: int, height: int) -> NDArray[np.float64]:
    """(N, 2) pixels round a picture's edge."""
    x, y = np.meshgrid(np.linspace(0, width - 1, 9), np.linspace(0, height - 1, 9))
    edge = np.pad(np.zeros((7, 7), bool), 1, constant_values=True)
    return np.stack([x[edge], y[edge]], axis=1)
