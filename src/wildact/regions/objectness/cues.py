"""The four cues of Alexe et al., "What is an object?" (CVPR 2010), and one for motion.

Each takes an RGB picture, or a flow field, and gives one score for each window.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled
from wildact.motion.dense import magnitude
from wildact.regions.objectness.windows import Windows

# The side of each spectral-residual map, and the level above which a pixel is salient.
_SALIENCY_SCALES = ((16, 0.43), (24, 0.32), (32, 0.34), (48, 0.35), (64, 0.26))
_LAB_BINS = (4, 8, 8)
_CANNY_THRESHOLDS = (60, 150)
_SEGMENT_SIGMA, _SEGMENT_K, _SEGMENT_PX = 0.5, 250.0, 40
# Slower pixels are never taken as fully moving: their flow is mostly noise.
_NOISE_PX = 0.3


def saliency(picture: NDArray[np.uint8], windows: Windows) -> NDArray[np.float32]:
    """The salient mass in a window times the salient share of its area, over five scales."""
    height, width = picture.shape[:2]
    scores = np.zeros(len(windows.whole.areas), np.float32)
    for side, threshold in _SALIENCY_SCALES:
        square = cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)
        level = cv2.resize(_spectral_residual(square), (width, height))
        salient = level >= threshold
        mass = windows.whole.sums(windows.sum_table(level * salient))
        scores += mass * windows.whole.sums(windows.sum_table(salient))
    return scores / windows.whole.areas


def _spectral_residual(square: NDArray) -> NDArray[np.float32]:
    """Hou and Zhang's saliency (CVPR 2007), from 0 to 1, summed over the channels."""
    spectrum = np.fft.fft2(square.astype(np.float32), axes=(0, 1))
    trend = cv2.blur(np.log1p(np.abs(spectrum)), (3, 3))
    energy = np.abs(np.fft.ifft2(spectrum / np.exp(trend), axes=(0, 1))) ** 2
    level = cv2.GaussianBlur(energy.sum(axis=2), (0, 0), 1.5)
    return (level - level.min()) / max(np.ptp(level), 1e-6)


def colour_contrast(picture: NDArray[np.uint8], windows: Windows) -> NDArray[np.float32]:
    """The χ² distance between the Lab histograms of a window and of a ring around it."""
    lab = cv2.cvtColor(picture, cv2.COLOR_RGB2Lab).astype(np.intp)
    bins = np.ravel_multi_index(tuple(np.moveaxis(lab * _LAB_BINS >> 8, -1, 0)), _LAB_BINS)
    used = np.cumsum(np.bincount(bins.ravel()) > 0) - 1
    whole, surround = windows.whole, windows.surround
    ring_areas = surround.areas - whole.areas
    scores = np.zeros(len(ring_areas), np.float32)
    table = windows.count_table(used[bins])
    _ring_distances(table, whole.corners, surround.corners, whole.areas, ring_areas, scores)
    return scores


def edge_density(picture: NDArray[np.uint8], windows: Windows) -> NDArray[np.float32]:
    """Canny edge pixels just inside a window's border, per pixel of that band."""
    table = windows.sum_table(cv2.Canny(picture, *_CANNY_THRESHOLDS) > 0)
    whole, core = windows.whole, windows.core
    return (whole.sums(table) - core.sums(table)) / (whole.areas - core.areas)


def straddling(picture: NDArray[np.uint8], windows: Windows) -> NDArray[np.float32]:
    """1 where every superpixel lies wholly inside or wholly outside a window; less otherwise."""
    segmenter = cv2.ximgproc.segmentation.createGraphSegmentation(
        _SEGMENT_SIGMA, _SEGMENT_K, _SEGMENT_PX
    )
    straddled = np.empty(len(windows.whole.areas), np.float32)
    table = windows.count_table(segmenter.processImage(picture))
    _straddled(table, windows.whole.corners, straddled)
    return 1 - straddled / windows.whole.areas


def motion(residual: NDArray[np.float32], windows: Windows) -> NDArray[np.float32]:
    """The soft IoU of a window with what moves, from (H, W, 2) flow without the camera's part."""
    speed = magnitude(residual[..., 0], residual[..., 1])
    typical, fast = np.quantile(speed[::2, ::2], (0.5, 0.97))
    moving = np.clip((speed - typical) / max(0.5 * (fast - typical), _NOISE_PX), 0, 1)
    table = windows.sum_table(moving)
    inside = windows.whole.sums(table)
    return inside / (windows.whole.areas + table[-1] - inside)


@compiled(fastmath=True, error_model="numpy")
def _ring_distances(
    table: NDArray,
    corners: NDArray,
    surround: NDArray,
    areas: NDArray,
    ring_areas: NDArray,
    out: NDArray,
) -> None:
    inner, outer = np.empty(table.shape[1], np.float32), np.empty(table.shape[1], np.float32)
    for window in range(len(out)):
        if ring_areas[window] > 0:
            _counts(table, corners, window, inner)
            _counts(table, surround, window, outer)
            distance = np.float32(0)
            for k in range(len(inner)):
                inside, ring = inner[k] / areas[window], (outer[k] - inner[k]) / ring_areas[window]
                distance += (inside - ring) * (inside - ring) / (inside + ring + np.float32(1e-9))
            out[window] = distance / 2


@compiled(fastmath=True)
def _straddled(table: NDArray, corners: NDArray, out: NDArray) -> None:
    sizes, inside = table[-1], np.empty(table.shape[1], np.float32)
    for window in range(len(out)):
        _counts(table, corners, window, inside)
        total = np.float32(0)
        for k in range(len(inside)):
            total += min(inside[k], sizes[k] - inside[k])
        out[window] = total


@compiled(inline="always")
def _counts(table: NDArray, corners: NDArray, window: int, out: NDArray) -> None:
    top_left, top_right = table[corners[0, window]], table[corners[1, window]]
    bottom_left, bottom_right = table[corners[2, window]], table[corners[3, window]]
    for k in range(len(out)):
        out[k] = bottom_right[k] - top_right[k] - bottom_left[k] + top_left[k]
