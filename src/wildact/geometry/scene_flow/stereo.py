"""Coarse disparity at every node: the range to search, the matches, and the gaps between them."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled
from wildact.geometry.scene_flow.sgm import semi_global

# The widest search, as a share of the picture's width, on the near and the far side of zero.
_NEAR_REACH, _FAR_REACH = 0.25, 0.125
_SURVEY_WIDTH = 200
# A disparity belongs to the scene if this share of the picture has it.
_PRESENT = 0.002
_MARGIN_NODES = 3
_MIN_PATCH_NODES = 40
# Far from any texture, the two views agree on whatever the smoothing made up.
_TEXTURE_REACH, _MIN_TEXTURE_GREY = np.ones((15, 15), np.uint8), 2
_NO_MATCH = np.int16(-32768)


def sample_disparities(left: NDArray, right: NDArray, side: int) -> NDArray[np.float32]:
    """The disparities that a wide search of shrunken pictures finds, in the pictures' pixels."""
    scale = 1
    while left.shape[1] > _SURVEY_WIDTH:
        left, right, scale = cv2.pyrDown(left), cv2.pyrDown(right), 2 * scale
    low, high = sorted(side * left.shape[1] * np.array([-_FAR_REACH, _NEAR_REACH]))
    disparity, matched = match(left, right, (low, high))
    found = disparity[matched]
    _, level, counts = np.unique(np.rint(found), return_inverse=True, return_counts=True)
    return found[counts[level] >= _PRESENT * disparity.size] * scale


def search_range(disparities: NDArray) -> tuple[float, float]:
    """Limits that hold the sampled disparities, and the small things that a sample misses."""
    low, high = (disparities.min(), disparities.max()) if len(disparities) else (0.0, 0.0)
    margin = _MARGIN_NODES + 0.1 * (high - low)
    return low - margin, high + margin


def match(
    left: NDArray, right: NDArray, limits: tuple[float, float]
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Signed disparity, x_left − x_right, and where it is believable."""
    disparity, agreed = semi_global(left, right, math.floor(limits[0]), math.ceil(limits[1]))
    agreed &= cv2.morphologyEx(left, cv2.MORPH_GRADIENT, _TEXTURE_REACH) >= _MIN_TEXTURE_GREY
    # Wrong matches come in small patches that differ from all round them.
    eighths = np.where(agreed, (disparity * 8).astype(np.int16), _NO_MATCH)
    cv2.filterSpeckles(eighths, int(_NO_MATCH), _MIN_PATCH_NODES, 8)
    return disparity, eighths != _NO_MATCH


def fill(parallax: NDArray[np.float32], matched: NDArray[np.bool_]) -> NDArray:
    """Give each gap the farther of its two ends in the row: most gaps are hidden background."""
    rows = np.flatnonzero(matched.any(axis=1))
    if not len(rows):
        return np.zeros_like(parallax)
    filled = _fill_rows(parallax, matched)
    nearest = rows[np.minimum(np.searchsorted(rows, np.arange(len(filled))), len(rows) - 1)]
    return cv2.medianBlur(filled[nearest], 3)


@compiled()
def _fill_rows(parallax: NDArray, matched: NDArray) -> NDArray:
    filled = np.empty_like(parallax)
    rows, columns = parallax.shape
    for row in range(rows):
        last = np.inf
        for column in range(columns):
            if matched[row, column]:
                last = parallax[row, column]
            filled[row, column] = last
        last = np.inf
        for column in range(columns - 1, -1, -1):
            if matched[row, column]:
                last = parallax[row, column]
            filled[row, column] = min(filled[row, column], last)
    return filled
