"""Tell whether two views are out of step.

A point keeps to its row in both views, so the amount of change along each row is the same in both
at the same moment. That needs no matches, and finds a lag of any length.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.video.frames import Frame

_WIDTH = 160
_BANDS = 30
# Smaller changes, in grey levels, are the codec's.
_NOISE = 6
_MIN_OVERLAP = 6
_GOOD_AGREEMENT = 0.8
# A lag must leave this many times less unexplained than no lag does.
_CLEARLY_BETTER = 3.0
_SLACK = 0.02


def lag(frames: Sequence[Frame], alignment: NDArray) -> float:
    """Seconds by which the right view is clearly late (or, if negative, early); else 0.

    alignment: (2, 3), roughly from the left view's pixels to the right's.
    """
    reach = min((len(frames) - 1) // 2, len(frames) - 1 - _MIN_OVERLAP)
    if reach < 1:
        return 0.0
    left, right = _changes(frames, alignment)
    lags = np.arange(-reach, reach + 1)
    agreement = np.array([_agreement(left, right, late) for late in lags])
    best = agreement.argmax()
    clear = 1 - agreement[reach] > _CLEARLY_BETTER * (1 - agreement[best] + _SLACK)
    if not clear or agreement[best] < _GOOD_AGREEMENT:
        return 0.0
    return float(lags[best] * (frames[-1].time - frames[0].time) / (len(frames) - 1))


def _changes(frames: Sequence[Frame], alignment: NDArray) -> NDArray:
    """(2, T - 1, bands): how much each band of each view changes, where both views see it."""
    height, width = frames[0].left.shape
    shrink = max(width // _WIDTH, 1)
    size = width // shrink, height // shrink
    warp, flags = alignment / [1, 1, shrink], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    shared = cv2.warpAffine(np.ones(size[::-1], np.float32), warp, size, flags=flags) > 0.99
    changes, before = [], None
    for frame in frames:
        assert frame.right is not None
        left, right = (
            cv2.resize(view, size, interpolation=cv2.INTER_AREA)
            for view in (frame.left, frame.right)
        )
        now = np.stack([left, cv2.warpAffine(right, warp, size, flags=flags)]).astype(np.float32)
        if before is not None:
            rows = ((np.abs(now - before) - _NOISE).clip(min=0) * shared).mean(axis=2)
            changes.append(cv2.resize(rows, (_BANDS, 2), interpolation=cv2.INTER_AREA))
        before = now
    return np.sqrt(np.stack(changes, axis=1))


def _agreement(left: NDArray, right: NDArray, late: int) -> float:
    """The correlation over time of two (T, bands) records, with the right one moved back."""
    count = len(left) - abs(late)
    first, second = left[max(-late, 0) :][:count], right[max(late, 0) :][:count]
    first, second = first - first.mean(axis=0), second - second.mean(axis=0)
    # The added constant keeps a flicker in a still scene from counting as agreement.
    return float((first * second).mean() / (np.sqrt(first.var() * second.var()) + 1e-3))
