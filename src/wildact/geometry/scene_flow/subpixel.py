"""Disparity to a small fraction of a pixel, on the few nodes that move.

Lucas-Kanade along the row, at full resolution. The window keeps only the pixels that move as its
centre does, since the background beside a thin limb would pull the answer toward its own.
"""

import cv2
import numpy as np
from numba import njit
from numpy.typing import NDArray

from wildact.geometry.scene_flow.lattice import MIN_PARALLAX
from wildact.geometry.scene_flow.views import View

_RADIUS = 3
_SIDE = 2 * _RADIUS + 1
# Coarse matching loses thin things, so the disparities this many nodes away are tried as well.
_NEIGHBOURS = np.array([(0, 0), (0, -2), (0, 2), (-3, 0), (3, 0), (0, -4), (0, 4)])
_ITERATIONS = 3
_GREY_NOISE = 1.5
_OUTLIER_GREY = 6.0


def refine(
    view: View, wanted: NDArray[np.bool_], own_flow: NDArray[np.float32]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Parallax and its precision (1 / variance) at each node. Precision is 0 where not wanted."""
    lattice = view.lattice
    rows, columns = np.nonzero(wanted)
    left, right = (
        cv2.GaussianBlur(picture.astype(np.float32), (3, 3), 0.6)
        for picture in (view.left, view.right)
    )
    disparity, precision = lattice.disparity(view.parallax), np.zeros_like(view.parallax)
    _refine(left, right, own_flow, rows, columns, lattice.step, disparity, precision)
    return np.maximum(lattice.parallax(disparity), MIN_PARALLAX), precision


@njit(cache=True, fastmath=True, error_model="numpy")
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
    support = np.empty((_SIDE, _SIDE), np.float32)
    for node in range(len(rows)):
        row, column = rows[node], columns[node]
        x, y = column * step - _RADIUS, row * step - _RADIUS
        if x < 1 or y < 0 or x + _SIDE >= width or y + _SIDE > height:
            continue
        _support(own_flow, row, column, step, support)
        best, least = disparity[row, column], 1e30
        for k in range(len(_NEIGHBOURS)):
            i = min(max(row + _NEIGHBOURS[k, 0], 0), disparity.shape[0] - 1)
            j = min(max(column + _NEIGHBOURS[k, 1], 0), disparity.shape[1] - 1)
            if k == 0 or abs(disparity[i, j] - best) > 0.75:
                cost = _compare(left, right, support, x, y, disparity[i, j], 0.0)[3]
                if cost < least:
                    best, least = disparity[i, j], cost
        brightness, information = 0.0, 0.0
        for _ in range(_ITERATIONS):
            change, brightness, information, _ = _compare(
                left, right, support, x, y, best, brightness
            )
            best += min(max(change, -0.7), 0.7)
            if abs(change) < 0.02:
                break
        disparity[row, column], precision[row, column] = best, information


@njit(cache=True, fastmath=True, error_model="numpy")
def _support(own_flow: NDArray, row: int, column: int, step: int, support: NDArray) -> None:
    u, v = own_flow[row, column, 0], own_flow[row, column, 1]
    tolerance = 0.1 + 0.05 * (u * u + v * v)
    for i in range(_SIDE):
        for j in range(_SIDE):
            other_row = (row * step + i - _RADIUS + (i < _RADIUS) * (step - 1)) >> (step - 1)
            other_column = (column * step + j - _RADIUS + (j < _RADIUS) * (step - 1)) >> (step - 1)
            du = own_flow[other_row, other_column, 0] - u
            dv = own_flow[other_row, other_column, 1] - v
            support[i, j] = tolerance / (tolerance + du * du + dv * dv)


@njit(cache=True, fastmath=True, error_model="numpy")
def _compare(
    left: NDArray, right: NDArray, support: NDArray, x: int, y: int, shift: float, brightness: float
) -> tuple[float, float, float, float]:
    """One robust Gauss-Newton step for the window with its corner at x, y.

    Returns the change in disparity, the views' difference in brightness, the precision and the cost.
    """
    start = x - shift
    if start < 1 or start + _SIDE + 2 >= right.shape[1]:
        return 0.0, 0.0, 0.0, 1e20
    whole = int(start)
    part = start - whole
    total = sum_g = sum_e = sum_gg = sum_ge = sum_ee = area = raw = raw_squares = 0.0
    for i in range(_SIDE):
        here, there = left[y + i, x - 1 :], right[y + i, whole:]
        for j in range(_SIDE):
            e = there[j] + part * (there[j + 1] - there[j]) - here[j + 1]
            g = 0.5 * (here[j + 2] - here[j])
            w = support[i, j] / (1 + (e - brightness) ** 2 / _OUTLIER_GREY**2)
            total += w
            sum_g += w * g
            sum_e += w * e
            sum_gg += w * g * g
            sum_ge += w * g * e
            sum_ee += w * e * e
            area += support[i, j]
            raw += support[i, j] * e
            raw_squares += support[i, j] * e * e
    curvature = sum_gg - sum_g * sum_g / total + 1.0
    change = (sum_ge - sum_g * sum_e / total) / curvature
    cost = raw_squares / area - (raw / area) ** 2
    variance = max(sum_ee / total - (sum_e / total) ** 2 - change**2 * curvature / total, 0.0)
    information = curvature / (variance + _GREY_NOISE**2) * (total / area) ** 2
    return change, (sum_e - change * sum_g) / total, information, cost
