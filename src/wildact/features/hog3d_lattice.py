"""Where HOG3D's cuboids lie at each scale, and the pictures that their gradients come from."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.features.hog3d_cells import SUB_BLOCKS
from wildact.settings.stages import Hog3dSettings

CELLS_ALONG, CELLS_ACROSS = 3, 4  # a cuboid's cells in time, and along each side

_SCALE_STEP = 2**0.5


@dataclass(frozen=True)
class CuboidGrid:
    """The cells of one scale: a whole number of strides, centred in the picture."""

    size: tuple[int, int]  # the width and height that the picture is scaled to
    crop: tuple[slice, slice]  # the rows and columns of it that are corners of sub-blocks
    sub_block_px: float
    x: NDArray[np.float32]  # (N,) centres of the cuboids, in working pixels
    y: NDArray[np.float32]


def plan_lattices(width: int, height: int, settings: Hog3dSettings) -> list[CuboidGrid]:
    """A lattice for each scale that fits the picture; the first is shrunk to fit if need be."""
    side = CELLS_ACROSS * SUB_BLOCKS
    largest = min(width, height) / (side + 1)
    smallest = min(settings.smallest_px / side, largest)
    sizes = smallest * _SCALE_STEP ** np.arange(settings.scales)
    return [
        _lattice(width, height, float(size), settings.stride_cells)
        for size in sizes[sizes <= largest]
    ]


def _lattice(width: int, height: int, sub_block_px: float, stride_cells: int) -> CuboidGrid:
    scaled_width, columns, x = _lay_out(width, sub_block_px, stride_cells)
    scaled_height, rows, y = _lay_out(height, sub_block_px, stride_cells)
    x, y = (grid.ravel().astype(np.float32) for grid in np.meshgrid(x, y))
    return CuboidGrid((scaled_width, scaled_height), (rows, columns), sub_block_px, x, y)


def _lay_out(pixels: int, sub_block_px: float, stride_cells: int) -> tuple[int, slice, NDArray]:
    """Along one axis: the scaled length, the part of it in use, and the cuboids' centres."""
    side, stride = CELLS_ACROSS * SUB_BLOCKS, stride_cells * SUB_BLOCKS
    room = max(pixels / sub_block_px - (side + 1), 0)
    strides = int(room + 0.5) // stride
    corners = side + 1 + strides * stride
    # Equal margins make the lattice its own mirror image.
    margin = max(round((room - strides * stride) / 2), 0)
    scaled = corners + 2 * margin
    centres = margin + side / 2 + stride * np.arange(strides + 1)
    return scaled, slice(margin, margin + corners), (centres + 0.5) * pixels / scaled - 0.5


def smoothed(grey: NDArray[np.uint8], finest: CuboidGrid) -> NDArray:
    """The picture without the detail that the finest lattice would alias."""
    sigma = 0.5 * max(finest.sub_block_px**2 - 1, 0.01) ** 0.5
    return cv2.GaussianBlur(grey.astype(np.float32), (2 * round(2 * sigma) + 1,) * 2, sigma)


def corner_pairs(
    before: NDArray[np.float32],
    after: NDArray[np.float32],
    camera: NDArray[np.float64],
    lattices: Sequence[CuboidGrid],
) -> list[tuple[NDArray, NDArray]]:
    """Two smoothed frames at each lattice's corners. Each scale is made from the one before.

    `camera` is the (3, 3) homography from `before` to `after`, and is undone. What has left the
    picture is taken as unchanged.
    """
    size = lattices[0].size
    first = cv2.resize(before, size)
    second = cv2.warpPerspective(
        after,
        camera @ rescaling(size, before.shape[::-1]),
        size,
        dst=first.copy(),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_TRANSPARENT,
    )
    pairs = []
    for lattice in lattices:
        first, second = cv2.resize(first, lattice.size), cv2.resize(second, lattice.size)
        pairs.append((first[lattice.crop].copy(), second[lattice.crop].copy()))
    return pairs


def rescaling(source: Sequence[int], target: Sequence[int]) -> NDArray[np.float64]:
    """The (3, 3) map of pixel centres from one (width, height) of a picture to another."""
    x, y = target[0] / source[0], target[1] / source[1]
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
