"""Tell whether two views are out of step.

A point keeps to about the same row in both views, so each band of rows moves alike in both at the
same moment, whether the actor moves or the camera. That needs no matches, and finds long lags too.
"""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.motion.dense import dense_flow
from wildact.video.frames import Frame

_PIXELS = 160 * 90
_BANDS = 12
_MIN_OVERLAP = 6
# A lag must leave this many times less difference between the views than no lag does,
_CLEARLY_BETTER = 2.0
# counting this much as the noise of a band's flow, in pixels.
_NOISE = 0.003


def lag(frames: Sequence[Frame], alignment: NDArray) -> float:
    """Seconds by which the right view is clearly late (or, if negative, early); else 0.

    alignment: (2, 3), roughly from the left view's pixels to the right's.
    """
    steps = len(frames) - 1
    reach = min(2 * steps // 3, steps - _MIN_OVERLAP)
    if reach < 1:
        return 0.0
    left, right = _band_flows(frames, alignment)
    lags = np.arange(-reach, reach + 1)
    gains = np.array([_gain(left, right, late) for late in lags.tolist()])
    if gains.max() < _CLEARLY_BETTER:
        return 0.0
    # A repeating action fits several lags: name the shortest.
    late = min(lags[gains > gains.max() / 1.5], key=abs)
    return float(late * (frames[-1].time - frames[0].time) / steps)


def _band_flows(frames: Sequence[Frame], alignment: NDArray) -> NDArray:
    """(2, T - 1, bands, 2): the mean flow of each band of each view, where both views see it."""
    height, width = frames[0].left.shape
    shrink = max(round(np.sqrt(width * height / _PIXELS)), 1)
    size = width // shrink, height // shrink

    def aligned(picture: NDArray) -> NDArray:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(picture, alignment / [1, 1, shrink], size, flags=flags)

    shared = aligned(np.ones((*size[::-1], 2), np.float32))
    views = (
        [frame.left for frame in frames],
        [frame.right for frame in frames if frame.right is not None],
    )
    flows = []
    for view, pictures in enumerate(views):
        small: list[NDArray] = [
            cv2.resize(picture, size, interpolation=cv2.INTER_AREA) for picture in pictures
        ]
        for first, second in pairwise(small):
            flow = dense_flow(first, second, "coarse")
            flow = aligned(flow) if view else flow * shared
            flows.append(cv2.resize(flow, (1, _BANDS), interpolation=cv2.INTER_AREA))
    return np.reshape(flows, (2, -1, _BANDS, 2))


def _gain(left: NDArray, right: NDArray, late: int) -> float:
    """How many times better the views agree with the right one moved back, over the same frames."""
    count = len(left) - abs(late)
    first, second = (slice(start, start + count) for start in (max(-late, 0), max(late, 0)))
    as_given = min(_difference(left[part], right[part]) for part in (first, second))
    # Still stretches agree at any lag, so the gain is bounded by the motion that is explained.
    motion = 2 * _difference(left[first], np.zeros(1))
    return min(as_given, motion) / (_difference(left[first], right[second]) + _NOISE**2)


def _difference(first: NDArray, second: NDArray) -> float:
    """A mean square that a few frames of failed flow do not dominate."""
    return float(np.sqrt(((first - second) ** 2).mean(axis=(1, 2))).mean() ** 2)
