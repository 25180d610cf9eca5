"""Space-time corners (Laptev 2005) and their depth-aware forms (Hadfield and Bowden 2013).

With M(g) the Gaussian-weighted mean of g gᵀ over space and time, and n the length of g, a corner
is a local maximum of det M − k traceⁿ M. The 3.5D detector adds the responses to the gradients of
grey level and of depth. The 4D one gives the grey level's gradient a fourth part, along depth.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations_with_replacement

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.streams import windows
from wildact.features.motion3d.points import Points
from wildact.settings.stages import InterestPointSettings
from wildact.video.viewport import Viewport

# In cells and working frames.
_SIGMA, _INTEGRATION_SIGMA = 1.0, 2.0
_TAU, _INTEGRATION_TAU = 1.0, 1.5
_K = {3: 0.001, 4: 0.0005}
# Where depth changes by less than this a cell, the chain rule would divide by noise.
_FLAT_DEPTH = 1.0
# Gradients under this many grey levels a cell are noise.
_NOISE = 0.25
_DEPTH_LEVELS = 255

# A frame's number, and (rows, columns, C): its grey level and, if C is 2, its depth.
type Layer = tuple[int, NDArray]


def layer(frame: int, grey: NDArray, parallax: NDArray | None = None) -> Layer:
    """Depth is put on the grey levels' scale, as a share of the typical parallax."""
    channels = [grey]
    if parallax is not None:
        channels.append(parallax * (_DEPTH_LEVELS / 4 / (float(parallax.mean()) or 1)))
    return frame, np.stack(channels, axis=-1, dtype=np.float32)


def harris_points(
    layers: Iterable[Layer], grid: Viewport, settings: InterestPointSettings
) -> Iterator[Points]:
    """The strongest corners of each frame. Without depth, both detectors are Laptev's."""
    smooth = _smoothed(layers, _SIGMA, _TAU)
    four = settings.detector == "harris4d"
    products = (
        (window[at][0], _products(_gradients(window, at, four)))
        for window, at in windows(smooth, 1, 1)
    )
    tensors = _smoothed(products, _INTEGRATION_SIGMA, _INTEGRATION_TAU)
    for window, at in windows(_responses(tensors), 1, 1):
        frame, response = window[at]
        around = cv2.dilate(np.max([other for _, other in window], axis=0), np.ones((3, 3)))
        rows, columns = np.nonzero((response >= around) & (response > 0))
        kept = np.sort(np.argsort(-response[rows, columns], kind="stable")[: settings.per_frame])
        yield Points.at_cells(frame, rows[kept], columns[kept], grid)


def _smoothed(layers: Iterable[Layer], sigma: float, tau: float) -> Iterator[Layer]:
    blurred = (
        (frame, cv2.GaussianBlur(values, (0, 0), sigma).reshape(values.shape))
        for frame, values in layers
    )
    reach = round(2 * tau)
    for window, at in windows(blurred, reach, reach):
        weights = np.exp(-0.5 * ((np.arange(len(window)) - at) / tau) ** 2)
        total = np.zeros_like(window[at][1])
        for weight, (_, values) in zip(weights / weights.sum(), window, strict=True):
            cv2.scaleAdd(values, weight, total, total)
        yield window[at][0], total


def _gradients(window: Sequence[Layer], at: int, four: bool) -> list[list[NDArray]]:
    """One gradient for each channel, or a single one of four parts."""
    change = (window[-1][1] - window[0][1]) / max(len(window) - 1, 1)
    gradients = [
        [*(cv2.Sobel(values, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1))), in_time]
        for values, in_time in zip(cv2.split(window[at][1]), cv2.split(change), strict=True)
    ]
    if not four or len(gradients) == 1:
        return gradients
    grey, depth = gradients
    terms = [i * d / (d * d + _FLAT_DEPTH**2) for i, d in zip(grey, depth, strict=True)]
    return [[*grey, np.sum(terms, axis=0)]]


def _products(gradients: list[list[NDArray]]) -> NDArray:
    """(rows, columns, 6, 10 or 12): the upper triangle of each gradient's g gᵀ."""
    pairs = (pair for parts in gradients for pair in combinations_with_replacement(parts, 2))
    return cv2.merge([a * b for a, b in pairs])


def _responses(tensors: Iterable[Layer]) -> Iterator[Layer]:
    """A response grows as the sixth power of contrast, so each is scaled before they are added."""
    scales: dict[int, float] = {}
    for frame, tensor in tensors:
        entries = cv2.split(tensor)
        size, count = (4, 10) if len(entries) == 10 else (3, 6)
        total = np.zeros(tensor.shape[:2], np.float32)
        for first in range(0, len(entries), count):
            response = _response(entries[first : first + count], size)
            floor = _NOISE ** (2 * size)
            scales[first] = max(scales.get(first, floor), float(np.percentile(response, 99)))
            total += np.where(response > floor, response / scales[first], 0)
        yield frame, total


def _response(triangle: Sequence[NDArray], size: int) -> NDArray[np.float32]:
    """det M − k traceⁿ M, by elimination: M is symmetric and has no negative eigenvalue."""
    m = dict(zip(combinations_with_replacement(range(size), 2), triangle, strict=True))
    penalty = _K[size] * sum(m[i, i] for i in range(size)) ** size
    determinant = np.ones_like(triangle[0])
    for pivot in range(size):
        divisor = np.maximum(m[pivot, pivot], 1e-6)
        determinant *= divisor
        for i, j in combinations_with_replacement(range(pivot + 1, size), 2):
            m[i, j] = m[i, j] - m[pivot, i] * m[pivot, j] / divisor
    return determinant - penalty
