"""What a few frames of a view show: black bars, or nothing at all."""

import cv2
import numpy as np
from numpy.typing import NDArray

_BLANK_CONTRAST = 8  # grey levels, after noise is averaged out
_DARKEST_PICTURE = 24  # bars are no brighter than this
_LIT, _CLEARLY_LIT = 5, 32  # grey levels above the bars
_EDGE_LINES = 2  # where scaling and compression smear a bar's edge
_THINNEST_BAR, _LEAST_PICTURE = 0.01, 0.25  # shares of the side
_SPECKS, _MOST_CAPTIONS = 0.001, 0.2  # lit shares of a bar


class Appearance:
    """Gathers (H, W) grey samples of one view in constant memory."""

    def __init__(self, width: int, height: int) -> None:
        self.blank = True
        self._peak = np.zeros((height, width), np.uint8)
        self._sum = np.zeros((height, width), np.float32)
        self.count = 0

    def add(self, picture: NDArray[np.uint8]) -> None:
        if self.blank:
            window = max(min(picture.shape) // 60, 3)
            self.blank = bool(np.ptp(cv2.blur(picture, (window, window))) <= _BLANK_CONTRAST)
        np.maximum(self._peak, picture, out=self._peak)
        cv2.accumulate(picture, self._sum)
        self.count += 1

    def content(self) -> tuple[int, int, int, int]:
        """Left, top, right and bottom of the picture inside its bars."""
        mean, peak = self._sum / self.count, self._peak
        left, right = _between_bars(mean.T, peak.T)
        top, bottom = _between_bars(mean[:, left:right], peak[:, left:right])
        if right - left == mean.shape[1]:
            left, right = _between_bars(mean[top:bottom].T, peak[top:bottom].T)
        return left, top, right, bottom


def _between_bars(mean: NDArray, peak: NDArray) -> tuple[int, int]:
    """The first row of the picture, and the row after its last.

    Bars come in pairs, nothing ever happens in them, and they end at a straight edge along most of
    the picture. A dark scene fails one of these, and is left whole.
    """
    length = len(mean)
    black = float(np.median(mean[[0, -1]]))
    if black > _DARKEST_PICTURE:
        return 0, length
    lit = (mean > black + _LIT).mean(axis=1)
    top, bottom = _bar_depth(lit), _bar_depth(lit[::-1])
    # Where the scene is dark along one bar, that bar is taken to match the other.
    top, bottom = top or bottom, bottom or top
    if min(top, bottom) < _THINNEST_BAR * length or top + bottom > (1 - _LEAST_PICTURE) * length:
        return 0, length
    used = (peak > black + _CLEARLY_LIT).mean(axis=1)
    above, below = used[: max(top - _EDGE_LINES, 1)], used[-max(bottom - _EDGE_LINES, 1) :]
    # Captions stand in the lower bar, clear of the picture that an actor would come from.
    captions = _bar_depth(lit[::-1]) and not below[0] and below.mean() < _MOST_CAPTIONS
    if above.mean() > _SPECKS or (below.mean() > _SPECKS and not captions):
        return 0, length
    return top, length - bottom


def _bar_depth(lit: NDArray) -> int:
    """Rows before the picture begins at a sharp edge, or 0. `lit` is each row's lit share."""
    depth = int(np.argmax(lit > 0.7))
    return depth if lit[max(depth - _EDGE_LINES - 1, 0)] < 0.2 else 0
