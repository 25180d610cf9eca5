"""Coarse disparity at every node, by semi-global matching (Hirschmüller 2008)."""

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

_BLOCK = 3
# The widest search, as a share of the picture's width, on the near and the far side of zero.
_NEAR_REACH, _FAR_REACH = 0.25, 0.125
_SURVEY_WIDTH = 200
# A disparity belongs to the scene if this share of the picture has it.
_PRESENT = 0.002
_MARGIN_NODES = 3


def survey(left: NDArray, right: NDArray, side: int) -> NDArray[np.float32]:
    """The disparities that a wide search of shrunken pictures finds, in the pictures' pixels."""
    scale = 1
    while left.shape[1] > _SURVEY_WIDTH:
        left, right, scale = cv2.pyrDown(left), cv2.pyrDown(right), 2 * scale
    low, high = sorted(side * left.shape[1] * np.array([-_FAR_REACH, _NEAR_REACH]))
    disparity, matched = match(left, right, (low, high), uniqueness=25)
    found = disparity[matched]
    levels, level, counts = np.unique(np.rint(found), return_inverse=True, return_counts=True)
    return found[counts[level] >= _PRESENT * disparity.size] * scale


def search_range(disparities: NDArray) -> tuple[float, float]:
    """Limits that hold the surveyed disparities, and the small things that a survey misses."""
    low, high = (disparities.min(), disparities.max()) if len(disparities) else (0.0, 0.0)
    margin = _MARGIN_NODES + 0.1 * (high - low)
    return low - margin, high + margin


def match(
    left: NDArray, right: NDArray, limits: tuple[float, float], uniqueness: int = 5
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Signed disparity, x_left − x_right, and where it passed the left-right check."""
    count = 16 * int(np.ceil((limits[1] - limits[0] + 1) / 16))
    low = round((limits[0] + limits[1] - count + 1) / 2)
    matcher = cv2.StereoSGBM.create(
        minDisparity=low,
        numDisparities=count,
        blockSize=_BLOCK,
        P1=8 * _BLOCK**2,
        P2=48 * _BLOCK**2,
        disp12MaxDiff=1,
        preFilterCap=31,
        uniquenessRatio=uniqueness,
        speckleWindowSize=30,
        speckleRange=1,
        mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
    )
    # OpenCV skips each column whose whole search does not fit in the picture.
    before, after = max(low + count, 0), max(-low, 0)
    padded = [
        cv2.copyMakeBorder(v, 0, 0, before, after, cv2.BORDER_REPLICATE) for v in (left, right)
    ]
    width = left.shape[1]
    sixteenths = matcher.compute(*padded)[:, before : before + width]
    disparity = sixteenths.astype(np.float32) / 16
    partner = np.arange(width, dtype=np.float32) - disparity
    return disparity, (sixteenths >= 16 * low) & (partner >= 0) & (partner <= width - 1)


def fill(parallax: NDArray[np.float32], matched: NDArray[np.bool_]) -> NDArray[np.float32]:
    """Give each gap the farther of its two ends in the row: most gaps are hidden background."""
    rows = np.flatnonzero(matched.any(axis=1))
    if not len(rows):
        return np.zeros_like(parallax)
    filled = _fill_rows(parallax, matched)
    nearest = rows[np.minimum(np.searchsorted(rows, np.arange(len(filled))), len(rows) - 1)]
    return cv2.medianBlur(filled[nearest], 3)


@njit(cache=True)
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
