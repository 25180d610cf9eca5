"""The nodes at which scene flow is kept, and how they map to points in space.

A point is held as (x, y, parallax): its rectified pixel, and its disparity beyond that of a point
at infinity. Parallax is proportional to 1 / depth, so far points need no special case, and errors
are of about the same size in all three numbers.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.geometry.rectification import Rectification
from wildact.geometry.rig import Rig
from wildact.video.viewport import Viewport

# A smaller picture has a node at every pixel; a larger one at every second pixel.
_DENSE_PIXELS = 40_000
# What is matched at infinity or beyond is placed here, so that positions stay finite.
MIN_PARALLAX = 0.125


@dataclass(frozen=True, eq=False)
class Lattice:
    """Nodes every `step` pixels of the rectified left view.

    `shift` is added to every parallax: a rig may not know where its views converge, and nothing
    can lie beyond infinity.
    """

    rig: Rig
    viewport: Viewport
    shift: float = 0.0

    @cached_property
    def rectification(self) -> Rectification:
        return Rectification(self.rig, self.viewport)

    @property
    def step(self) -> int:
        return 1 if self.viewport.width * self.viewport.height <= _DENSE_PIXELS else 2

    @property
    def shape(self) -> tuple[int, int]:
        return -(-self.rectification.height // self.step), -(-self.rectification.width // self.step)

    @cached_property
    def pixels(self) -> NDArray[np.float32]:
        """(rows, columns, 2): each node's rectified x and y."""
        rows, columns = np.indices(self.shape, np.float32)
        return np.stack([columns, rows], axis=-1) * self.step

    @cached_property
    def seen(self) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """(rows, columns) for each view: 1 at the nodes that it really has."""
        left, right = self.rectification.seen
        return left[:: self.step, :: self.step].astype(np.uint8), right[
            :: self.step, :: self.step
        ].astype(np.uint8)

    @cached_property
    def camera(self) -> NDArray[np.float64]:
        """(4, 4): from homogeneous points in the left camera's axes to (x, y, parallax, 1)."""
        r = self.rectification
        projection = np.array(
            [
                [r.fx, 0, r.cx, 0],
                [0, r.fy, r.cy, 0],
                [0, 0, 0, r.fx * abs(r.baseline)],
                [0, 0, 1, 0],
            ]
        )
        projection[:, :3] = projection[:, :3] @ r.rotation.T
        return projection

    def parallax(self, disparity: NDArray) -> NDArray:
        """From x_left − x_right in rectified pixels."""
        r = self.rectification
        return (disparity - r.disparity_at_infinity) * self.side + self.shift

    def disparity(self, parallax: NDArray) -> NDArray:
        return (parallax - self.shift) * self.side + self.rectification.disparity_at_infinity

    @property
    def side(self) -> int:
        """1 if disparity grows with nearness; −1 if the views are swapped."""
        return 1 if self.rectification.baseline > 0 else -1

    def positions(self, points: NDArray) -> NDArray:
        """(..., 3) x, y, parallax, as positions in the left camera's axes."""
        finite = np.maximum(points, np.array([-np.inf, -np.inf, MIN_PARALLAX], points.dtype))
        return transform(np.linalg.inv(self.camera), finite)

    def warp(self, camera_motion: NDArray) -> NDArray[np.float64]:
        """(4, 4): what a motion of the camera does to a static point's x, y and parallax."""
        return self.camera @ camera_motion @ np.linalg.inv(self.camera)

    def nearest(self, x: NDArray, y: NDArray) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The row and column of the node nearest to each rectified pixel."""
        rows, columns = self.shape
        return (
            np.clip(np.rint(y / self.step), 0, rows - 1).astype(np.intp),
            np.clip(np.rint(x / self.step), 0, columns - 1).astype(np.intp),
        )


def transform(matrix: NDArray, points: NDArray) -> NDArray:
    """Apply a (4, 4) projective map to (..., 3) points."""
    if not points.size:
        return points.copy()
    return cv2.perspectiveTransform(points.reshape(1, -1, 3), matrix).reshape(points.shape)


def nodes_of(mask: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows and columns that are set. It is several times as fast as np.nonzero."""
    return np.divmod(np.flatnonzero(mask), mask.shape[1])
