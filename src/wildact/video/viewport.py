"""The map between a source's pixels and the pixels that the work is done on."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wildact.core.features import Extent


@dataclass(frozen=True)
class Viewport:
    """The extent, scaled to `width` x `height`.

    Points are pixel centres, so (0, 0) is the middle of the first pixel. Boxes are (..., 4) arrays
    of x, y, width, height along pixel edges, so (0, 0, width, height) is the whole picture.
    """

    extent: Extent
    width: int
    height: int

    @property
    def scale(self) -> tuple[float, float]:
        """Source pixels for each pixel here, along x and along y."""
        return self.extent.width / self.width, self.extent.height / self.height

    def to_source(self, x: ArrayLike, y: ArrayLike) -> tuple[NDArray, NDArray]:
        scale_x, scale_y = self.scale
        return (
            (np.asarray(x) + 0.5) * scale_x - 0.5 + self.extent.x,
            (np.asarray(y) + 0.5) * scale_y - 0.5 + self.extent.y,
        )

    def from_source(self, x: ArrayLike, y: ArrayLike) -> tuple[NDArray, NDArray]:
        scale_x, scale_y = self.scale
        return (
            (np.asarray(x) + 0.5 - self.extent.x) / scale_x - 0.5,
            (np.asarray(y) + 0.5 - self.extent.y) / scale_y - 0.5,
        )

    def boxes_to_source(self, boxes: ArrayLike) -> NDArray[np.float32]:
        return (np.asarray(boxes) * np.tile(self.scale, 2) + self._corner).astype(np.float32)

    def boxes_from_source(self, boxes: ArrayLike) -> NDArray[np.float32]:
        return ((np.asarray(boxes) - self._corner) / np.tile(self.scale, 2)).astype(np.float32)

    @property
    def _corner(self) -> NDArray:
        return np.array([self.extent.x, self.extent.y, 0, 0])


def viewport(extent: Extent, pixels: int, enlarge: bool = True) -> Viewport:
    """The extent at about that area, keeping its shape. Without `enlarge`, the area is a cap."""
    zoom = math.sqrt(pixels / (extent.width * extent.height))
    if not enlarge:
        zoom = min(zoom, 1.0)
    return Viewport(extent, max(round(extent.width * zoom), 1), max(round(extent.height * zoom), 1))
