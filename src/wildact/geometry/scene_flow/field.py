"""The scene flow from one frame to the next."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from wildact.geometry.scene_flow.lattice import Lattice, transform


@dataclass(frozen=True, eq=False)
class SceneFlow:
    """Position and velocity at every pixel of the left view.

    Both are in the left camera's axes and the unit of the rig's T. Velocity is per frame, and
    leaves out the camera's own motion.

    frame: the frame's number in the video file.
    seconds: the time to the next frame.
    camera_motion: (4, 4); takes position + velocity into the next frame's camera.
    parallax: (rows, columns), at the lattice's nodes.
    motion: (rows, columns, 3), the change in x, y and parallax that a still camera would see.
        It is exactly zero on the static background.
    trusted: (rows, columns), the nodes that were matched in the other view and the next frame.
    """

    lattice: Lattice
    frame: int
    seconds: float
    camera_motion: NDArray[np.float64]
    parallax: NDArray[np.float32]
    motion: NDArray[np.float32]
    trusted: NDArray[np.bool_]

    @property
    def moving(self) -> NDArray[np.bool_]:
        """(rows, columns): the nodes with motion of their own."""
        return cv2.inRange(self.motion, (0, 0, 0), (0, 0, 0)) == 0

    def sample(self, x: ArrayLike, y: ArrayLike) -> tuple[NDArray, NDArray]:
        """(N, 3) positions and (N, 3) velocities at N source pixels: the best estimate anywhere."""
        u, v = self._rectified(x, y)
        nodes = self.lattice.nearest(u, v)
        return self._in_space(np.stack([u, v, self.parallax[nodes]], axis=-1), self.motion[nodes])

    def at_nodes(self, nodes: NDArray[np.intp]) -> tuple[NDArray, NDArray]:
        """As `sample`, at flat indices into the lattice."""
        pixels = self.lattice.pixels.reshape(-1, 2)[nodes]
        points = np.column_stack([pixels, self.parallax.take(nodes)])
        return self._in_space(points, self.motion.reshape(-1, 3)[nodes])

    def reliable(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.bool_]:
        """(N,): false where a pixel is occluded, leaves the picture or matches badly."""
        u, v = self._rectified(x, y)
        r = self.lattice.rectification
        inside = (u > -1) & (u < r.width) & (v > -1) & (v < r.height)
        return inside & self.trusted[self.lattice.nearest(u, v)]

    def seen_velocity(self, position: NDArray, velocity: NDArray) -> NDArray:
        """(..., 3): velocity relative to the camera, with the camera's own motion left in."""
        return transform(self.camera_motion, position + velocity) - position

    def _in_space(self, points: NDArray, motion: NDArray) -> tuple[NDArray, NDArray]:
        position = self.lattice.positions(points)
        return position, self.lattice.positions(points + motion) - position

    def _rectified(self, x: ArrayLike, y: ArrayLike) -> tuple[NDArray, NDArray]:
        return self.lattice.rectification.from_source(np.ravel(x), np.ravel(y))
