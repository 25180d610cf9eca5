"""Histograms of gradients, flow and motion boundaries, summed so that any box costs four look-ups.

Motion boundaries (Dalal, Triggs and Schmid, ECCV 2006) are the gradients of each flow component.
"""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

# Histograms are kept for squares of this many pixels, and velocities for squares half as wide.
LATTICE = 4
DIRECTIONS = 8
# The flow's last bin counts still pixels.
BINS = {
    "gradient": DIRECTIONS,
    "flow": DIRECTIONS + 1,
    "boundary_x": DIRECTIONS,
    "boundary_y": DIRECTIONS,
}


def summed_histograms(
    picture: NDArray[np.uint8], velocity: NDArray[np.float32], still_speed: float
) -> NDArray[np.float32]:
    """(H / 4 + 1, W / 4 + 1, bins): the integral image of every channel of `BINS`, in order.

    picture: (H, W), a whole number of lattice squares. velocity: (H / 2, W / 2, 2).
    """
    across, down = cv2.split(velocity)
    moving = cv2.magnitude(across, down) > still_speed
    rows, columns = (side // LATTICE for side in picture.shape)
    still = cv2.resize((~moving).astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA)
    # Four velocities share a square. A still one weighs as much as a slowly moving one.
    still *= 4 * 2.5 * still_speed
    channels = [
        _direction_histograms(*_gradients(picture), LATTICE),
        _direction_histograms(across * moving, down * moving, LATTICE // 2),
        still[..., None],
        _direction_histograms(*_gradients(across), LATTICE // 2),
        _direction_histograms(*_gradients(down), LATTICE // 2),
    ]
    summed = cv2.integral(np.concatenate(channels, axis=2, dtype=np.float32), sdepth=cv2.CV_32F)
    return np.asarray(summed, np.float32)


def corner_sums(summed: NDArray[np.float32], centres: NDArray, sides: NDArray) -> NDArray:
    """(N, 3, 3, bins): `summed` at the corners of the 2 x 2 cells of each square patch.

    centres: (N, 2), pixels. sides: (N,). What lies outside the picture counts as empty.
    """
    rows, columns, bins = summed.shape
    edges = centres[:, :, None] + 0.5 + sides[:, None, None] * np.array([-0.5, 0, 0.5])
    nodes = np.rint(edges / LATTICE).astype(np.intp)
    x, y = np.clip(nodes[:, 0], 0, columns - 1), np.clip(nodes[:, 1], 0, rows - 1)
    return summed.reshape(-1, bins).take(y[:, :, None] * columns + x[:, None, :], axis=0)


def cell_sums(corners: NDArray) -> NDArray:
    """(..., 2, 2, bins) histograms from (..., 3, 3, bins) corner sums."""
    return np.maximum(np.diff(np.diff(corners, axis=-3), axis=-2), 0)


def _gradients(image: NDArray) -> list[NDArray]:
    return [
        cv2.Sobel(image, cv2.CV_32F, dx, 1 - dx, ksize=1, borderType=cv2.BORDER_REPLICATE)
        for dx in (1, 0)
    ]


def _direction_histograms(x: NDArray, y: NDArray, side: int) -> NDArray[np.float64]:
    """(H / side, W / side, 8). Each vector's length is shared by the two nearest directions."""
    length, angle = cv2.cartToPolar(x, y)
    angle *= DIRECTIONS / (2 * np.pi)
    whole = np.floor(angle)
    upper_share = length * (angle - whole)
    lower = (_first_bins(*x.shape, side) + (whole.astype(np.uint8) & (DIRECTIONS - 1))).ravel()
    shape = (x.shape[0] // side, x.shape[1] // side, DIRECTIONS)
    lowers, uppers = (
        np.bincount(lower, share.ravel(), np.prod(shape)).reshape(shape)
        for share in (length - upper_share, upper_share)
    )
    return lowers + np.roll(uppers, 1, axis=2)


@lru_cache(maxsize=4)
def _first_bins(height: int, width: int, side: int) -> NDArray[np.intp]:
    """(H, W): where the histogram of each pixel's square starts."""
    squares = (np.arange(height) // side)[:, None] * (width // side) + np.arange(width) // side
    return squares * DIRECTIONS
