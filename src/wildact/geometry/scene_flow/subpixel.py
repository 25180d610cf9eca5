"""Disparity to a small fraction of a pixel, on the few nodes that move.

Lucas-Kanade along the row, at full resolution. The window keeps only the pixels that move as its
centre does, since the background beside a thin limb would pull the answer toward its own.
"""

import cv2
import numpy as np
from numpy import float32, uint64
from numpy.typing import NDArray

from wildact.core.jit import compiled
from wildact.geometry.scene_flow.lattice import MIN_PARALLAX, nodes_of
from wildact.geometry.scene_flow.views import RectifiedView

# The window is 8×8, which fills vector registers.
_SIDE, _BEFORE = 8, 4
_AREA = _SIDE * _SIDE
# Coarse matching loses thin things, so the disparities this many nodes away are tried as well.
_NEIGHBOURS = np.array([(0, -2), (0, 2), (-3, 0), (3, 0), (0, -4), (0, 4)])
# A neighbour's disparity must leave less than this share of the node's own mismatch.
_BETTER = 0.7
_ITERATIONS = 3
_GREY_NOISE = 1.5
_OUTLIER_GREY = 6.0
# A refined disparity is a match if its error is under a third of a pixel.
_MIN_PRECISION = 9.0

# The rows of a window's table.
_GREY, _GRADIENT, _SUPPORT, _ERROR = range(4)


def refine(
    view: RectifiedView, wanted: NDArray[np.bool_], own_flow: NDArray[np.float32]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Parallax and its precision (1 / variance) at each node. Precision is 0 where not wanted."""
    lattice = view.lattice
    rows, columns = nodes_of(wanted)
    disparity, precision = lattice.disparity(view.parallax), np.zeros_like(view.parallax)
    left, right = (
        cv2.GaussianBlur(picture.astype(np.float32), (3, 3), 0.6)
        for picture in (view.left, view.right)
    )
    _refine(left, right, own_flow, rows, columns, lattice.step, disparity, precision)
    return np.maximum(lattice.parallax(disparity), MIN_PARALLAX), precision


@compiled(fastmath=True, error_model="numpy")
def _refine(
    left: NDArray,
    right: NDArray,
    own_flow: NDArray,
    rows: NDArray,
    columns: NDArray,
    step: int,
    disparity: NDArray,
    precision: NDArray,
) -> None:
    """Update `disparity` in place, so that a good answer spreads to the nodes after it."""
    height, width = left.shape
    window = np.empty((4, _AREA), np.float32)
    for node in range(len(rows)):
        row, column = rows[node], columns[node]
        x, y = column * step - _BEFORE, row * step - _BEFORE
        if x < 1 or y < 0 or x + _SIDE >= width or y + _SIDE > height:
            continue
        _load(left, own_flow, x, y, step, window)
        best, least = float(disparity[row, column]), -1.0
        for k in range(len(_NEIGHBOURS)):
            i = min(max(row + _NEIGHBOURS[k, 0], 0), disparity.shape[0] - 1)
            j = min(max(column + _NEIGHBOURS[k, 1], 0), disparity.shape[1] - 1)
            if abs(disparity[i, j] - best) > 1.25:
                if least < 0:
                    least = _BETTER * _mismatch(right, x - best, y, window)
                cost = _mismatch(right, x - float(disparity[i, j]), y, window)
                if cost < least:
                    best, least = float(disparity[i, j]), cost
        brightness = information = 0.0
        for _ in range(_ITERATIONS):
            if not _subtract(right, x - best, y, window):
                information = 0.0
                break
            change, brightness, information = _solve(window, brightness)
            best += min(max(change, -0.7), 0.7)
            if abs(change) < 0.05:
                break
        if information > _MIN_PRECISION:
            disparity[row, column], precision[row, column] = best, information


@compiled(fastmath=True, error_model="numpy")
def _load(left: NDArray, own_flow: NDArray, x: int, y: int, step: int, window: NDArray) -> None:
    """Fill in the left window with its corner at x, y. Support falls as flow differs."""
    halve = step - 1
    row, column = (y + _BEFORE) >> halve, (x + _BEFORE) >> halve
    u, v = own_flow[row, column, 0], own_flow[row, column, 1]
    tolerance = float32(0.1 + 0.05 * (u * u + v * v))
    for i in range(_SIDE):
        line, node_row = uint64(y + i), uint64((y + i) >> halve)
        for j in range(_SIDE):
            k, node = i * _SIDE + j, uint64((x + j) >> halve)
            du, dv = own_flow[node_row, node, 0] - u, own_flow[node_row, node, 1] - v
            window[_SUPPORT, k] = du * du + dv * dv
            window[_GREY, k] = left[line, uint64(x + j)]
            window[_GRADIENT, k] = left[line, uint64(x + j + 1)] - left[line, uint64(x + j - 1)]
    for k in range(_AREA):
        window[_SUPPORT, k] = tolerance / (tolerance + window[_SUPPORT, k])
        window[_GRADIENT, k] *= float32(0.5)


@compiled(fastmath=True)
def _subtract(right: NDArray, x: float, y: int, window: NDArray) -> bool:
    """Store the right window at x, y less the left one, unless it is outside the picture."""
    if x < 0 or x + _SIDE + 1 >= right.shape[1]:
        return False
    whole = uint64(x)
    part = float32(x - whole)
    for i in range(_SIDE):
        for j in range(_SIDE):
            a = right[uint64(y + i), whole + uint64(j)]
            b = right[uint64(y + i), whole + uint64(j + 1)]
            window[_ERROR, i * _SIDE + j] = a + part * (b - a) - window[_GREY, i * _SIDE + j]
    return True


@compiled(fastmath=True, error_model="numpy")
def _mismatch(right: NDArray, x: float, y: int, window: NDArray) -> float:
    """The variance of the difference, which a difference in exposure does not change."""
    if not _subtract(right, x, y, window):
        return 1e9
    area = total = squares = float32(0)
    for k in range(_AREA):
        w, e = window[_SUPPORT, k], window[_ERROR, k]
        area += w
        total += w * e
        squares += w * e * e
    return max(float(squares / area - (total / area) ** 2), 0.0)


@compiled(fastmath=True, error_model="numpy")
def _solve(window: NDArray, brightness: float) -> tuple[float, float, float]:
    """One robust Gauss-Newton step: the change in disparity, the brightness, the precision."""
    area = total = sum_g = sum_e = sum_gg = sum_ge = sum_ee = float32(0)
    offset, scale = float32(brightness), float32(_OUTLIER_GREY**2)
    for k in range(_AREA):
        g, e = window[_GRADIENT, k], window[_ERROR, k]
        w = window[_SUPPORT, k] * scale / (scale + (e - offset) * (e - offset))
        area += window[_SUPPORT, k]
        total += w
        sum_g += w * g
        sum_e += w * e
        sum_gg += w * g * g
        sum_ge += w * g * e
        sum_ee += w * e * e
    curvature = sum_gg - sum_g * sum_g / total + 1.0
    change = (sum_ge - sum_g * sum_e / total) / curvature
    variance = float(sum_ee / total - (sum_e / total) ** 2 - change**2 * curvature / total)
    information = curvature / (max(variance, 0.0) + _GREY_NOISE**2) * (total / area) ** 2
    return float(change), float((sum_e - change * sum_g) / total), float(information)
