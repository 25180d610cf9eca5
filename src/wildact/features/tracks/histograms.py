"""Histograms of gradients, flow and motion boundaries, summed so that any box costs four look-ups.

Motion boundaries (Dalal, Triggs and Schmid, ECCV 2006) are the gradients of each flow component.
"""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.motion.dense import magnitude

# Histograms are kept for squares of this many pixels, which is 2 x 2 pixels of a halved picture.
LATTICE = 4
# A patch has this many cells along each side.
CELLS = 3
DIRECTIONS = 8
# The flow's last bin counts still pixels.
BINS = {
    "gradient": DIRECTIONS,
    "flow": DIRECTIONS + 1,
    "boundary_x": DIRECTIONS,
    "boundary_y": DIRECTIONS,
}
# A still pixel weighs as much as one that moves at this many times the threshold.
_STILL_WEIGHT = 2.5


def summed_histograms(
    picture: NDArray[np.uint8], velocity: NDArray[np.float32], still_speed: float
) -> NDArray[np.float32]:
    """(H / 2 + 1, W / 2 + 1, bins): the integral image of every channel of `BINS`, in order.

    picture: (H, W), the halved picture, with even sides. velocity: (H, W, 2).
    """
    across, down = cv2.split(velocity)
    moving = magnitude(across, down) > still_speed
    still = np.float32(_STILL_WEIGHT * still_speed) * ~moving
    channels: list[NDArray] = [
        _direction_histograms(*_gradients(picture)),
        _direction_histograms(across * moving, down * moving),
        4 * halved(still)[..., None],
        _direction_histograms(*_gradients(across)),
        _direction_histograms(*_gradients(down)),
    ]
    summed = cv2.integral(np.concatenate(channels, axis=2, dtype=np.float32), sdepth=cv2.CV_32F)
    return np.asarray(summed, np.float32)


def corner_sums(summed: NDArray[np.float32], centres: NDArray, sides: NDArray) -> NDArray:
    """(N, CELLS + 1, CELLS + 1, bins): `summed` at the corners of the cells of each square patch.

    centres: (N, 2) and sides: (N,), in pixels of the whole picture. Outside it all is empty.
    """
    rows, columns, bins = summed.shape
    edges = centres[:, :, None] + 0.5 + sides[:, None, None] * np.linspace(-0.5, 0.5, CELLS + 1)
    nodes = np.rint(edges / LATTICE).astype(np.intp)
    x, y = np.clip(nodes[:, 0], 0, columns - 1), np.clip(nodes[:, 1], 0, rows - 1)
    return summed.reshape(-1, bins).take(y[:, :, None] * columns + x[:, None, :], axis=0)


def cell_sums(corners: NDArray) -> NDArray:
    """(..., CELLS, CELLS, bins) histograms from corner sums."""
    return np.maximum(np.diff(np.diff(corners, axis=-3), axis=-2), 0)


def halved(field: NDArray) -> NDArray[np.float32]:
    """The mean of each 2 x 2 pixels."""
    means = cv2.resize(field, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.asarray(means, np.float32)


def _gradients(image: NDArray) -> list[NDArray]:
    return [
        cv2.Sobel(image, cv2.CV_32F, dx, 1 - dx, ksize=1, borderType=cv2.BORDER_REPLICATE)
        for dx in (1, 0)
    ]


def _direction_histograms(x: NDArray, y: NDArray) -> NDArray[np.float64]:
    """(H / 2, W / 2, 8). Each vector's length is shared by the two nearest directions."""
    length, angle = cv2.cartToPolar(x, y)
    angle *= DIRECTIONS / (2 * np.pi)
    whole = np.floor(angle)
    upper_share = length * (angle - whole)
    lower = (_first_bins(*x.shape) + (whole.astype(np.uint8) & (DIRECTIONS - 1))).ravel()
    shape = (x.shape[0] // 2, x.shape[1] // 2, DIRECTIONS)
    lowers, uppers = (
        np.bincount(lower, share.ravel(), np.prod(shape)).reshape(shape)
        for share in (length - upper_share, upper_share)
    )
    return lowers + np.roll(uppers, 1, axis=2)


@lru_cache(maxsize=4)
def _first_bins(height: int, width: int) -> NDArray[np.intp]:
    """(H, W): where the histogram of each pixel's square starts."""
    squares = (np.arange(height) // 2)[:, None] * (width // 2) + np.arange(width) // 2
    return squares * DIRECTIONS
