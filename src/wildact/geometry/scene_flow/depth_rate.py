"""Motion in depth: how fast each moving node's parallax changes.

A limb's parallax changes by tenths of a pixel a frame, no more than the noise of one measurement.
So a line is fitted along each node's track through the frames round it, the slopes of the nodes
that move together are pooled, and what is still uncertain is shrunk toward zero.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled
from wildact.geometry.scene_flow.lattice import nodes_of
from wildact.geometry.scene_flow.steps import StereoStep

# No measurement is better than this, in pixels, however strong its texture.
_NOISE_FLOOR = 0.05
_POOL_RADIUS, _POOL_STRIDE = 6, 2
# Pooled windows overlap, and so are worth less than their number.
_INDEPENDENT_SHARE = 0.1
# A thing that barely moves across the picture may still move in depth at this many pixels a frame.
_PRIOR_FLOOR_PX = 1.0


def parallax_change(steps: Sequence[StereoStep], at: int) -> NDArray[np.float32]:
    """(N,): the change up to the next frame, camera aside, at the N moving nodes of `steps[at]`."""
    step = steps[at]
    rows, columns = nodes_of(step.moving)
    parallax, own_flow = step.parallax[rows, columns], step.own_flow[rows, columns]
    speed = np.hypot(own_flow[:, 0], own_flow[:, 1])
    # Before any measurement, a point is as likely to move in depth as across the picture.
    prior = (speed + _PRIOR_FLOOR_PX) * parallax / step.lattice.rectification.fx
    prior = prior.astype(np.float32)

    values, weights = _tracks(steps, at, rows, columns, prior)
    seconds = steps[at + 1].time - step.time
    times = np.array([(other.time - step.time) / seconds - 0.5 for other in steps], np.float32)
    slope, information = _slopes(times, values, weights, prior)

    number = np.full(step.moving.shape, -1, np.int32)
    number[rows, columns] = np.arange(len(rows))
    return _pool(number, rows, columns, own_flow, parallax, slope, information, prior)


def _tracks(
    steps: Sequence[StereoStep], at: int, rows: NDArray, columns: NDArray, prior: NDArray
) -> tuple[NDArray, NDArray]:
    """(frames, N) parallax along each node's track, less the camera's part, and its precision."""
    here = steps[at]
    values, weights = np.zeros((2, len(steps), len(rows)), np.float32)
    values[at], weights[at] = here.parallax[rows, columns], here.precision[rows, columns]
    gate = 0.75 + 3 * prior
    for direction, end in ((1, len(steps)), (-1, -1)):
        state = np.zeros((len(rows), 4), np.float32)
        state[:, 0], state[:, 1], state[:, 2] = columns, rows, values[at]
        alive = np.ones(len(rows), bool)
        for k in range(at + direction, end, direction):
            links = steps[k - 1].forward if direction > 0 else steps[k + 1].backward
            _advance(links.offset, links.valid, here.lattice.step, state, alive)
            _measure(
                steps[k].parallax, steps[k].precision, gate, state, alive, values[k], weights[k]
            )
    return values, weights / (1 + weights * np.float32(_NOISE_FLOOR**2))


@compiled()
def _advance(offset: NDArray, valid: NDArray, step: int, state: NDArray, alive: NDArray) -> None:
    """`state` is (N, 4): column, row, parallax, and the part of it that the camera has caused."""
    rows, columns = valid.shape
    for n in range(len(state)):
        if not alive[n]:
            continue
        row, column = int(state[n, 1] + 0.5), int(state[n, 0] + 0.5)
        state[n, 0] += offset[row, column, 0] / step
        state[n, 1] += offset[row, column, 1] / step
        state[n, 2] += offset[row, column, 2]
        state[n, 3] += offset[row, column, 2]
        inside = 0 <= state[n, 0] < columns - 1 and 0 <= state[n, 1] < rows - 1
        alive[n] = valid[row, column] and inside


@compiled(error_model="numpy")
def _measure(
    parallax: NDArray,
    precision: NDArray,
    gate: NDArray,
    state: NDArray,
    alive: NDArray,
    values: NDArray,
    weights: NDArray,
) -> None:
    """Interpolate between the four nodes round each track, leaving out those on another surface."""
    for n in range(len(state)):
        if not alive[n]:
            continue
        x, y = state[n, 0], state[n, 1]
        total = value = weight = 0.0
        for i in range(int(y), int(y) + 2):
            for j in range(int(x), int(x) + 2):
                if precision[i, j] > 0 and abs(parallax[i, j] - state[n, 2]) < gate[n]:
                    share = (1 - abs(i - y)) * (1 - abs(j - x))
                    total += share
                    value += share * parallax[i, j]
                    weight += share * precision[i, j]
        if total > 0.1:
            state[n, 2] = value / total
            values[n], weights[n] = state[n, 2] - state[n, 3], weight


@compiled(fastmath=True, error_model="numpy")
def _slopes(times: NDArray, values: NDArray, weights: NDArray, prior: NDArray) -> tuple:
    """Each track's slope and its precision, by reweighted least squares."""
    slope, information = np.zeros_like(prior), np.zeros_like(prior)
    for n in range(len(prior)):
        level = rate = 0.0
        for attempt in range(3):
            total, sum_t, sum_v, sum_tt, sum_tv = 1e-9, 0.0, 0.0, 0.0, 0.0
            for k in range(len(times)):
                t, v, w = float(times[k]), float(values[k, n]), float(weights[k, n])
                if attempt:
                    w /= 1 + w * (v - level - rate * t) ** 2 / 4
                total += w
                sum_t += w * t
                sum_v += w * v
                sum_tt += w * t * t
                sum_tv += w * t * v
            spread = max(sum_tt - sum_t * sum_t / total, 0.0)
            rate = (sum_tv - sum_t * sum_v / total) / (spread + 1e-3)
            level = (sum_v - rate * sum_t) / total
            slope[n], information[n] = rate, spread
    return slope, information


@compiled(fastmath=True, error_model="numpy")
def _pool(
    number: NDArray,
    rows: NDArray,
    columns: NDArray,
    own_flow: NDArray,
    parallax: NDArray,
    slope: NDArray,
    information: NDArray,
    prior: NDArray,
) -> NDArray:
    """A robust mean over the neighbours that have like flow and depth, under a zero-mean prior."""
    pooled = np.zeros_like(slope)
    slopes, weights = np.empty((2, (2 * _POOL_RADIUS + 1) ** 2), np.float32)
    for n in range(len(rows)):
        u, v = own_flow[n, 0], own_flow[n, 1]
        tolerance = 0.1 + 0.05 * (u * u + v * v)
        count = 0
        for i in range(rows[n] - _POOL_RADIUS, rows[n] + _POOL_RADIUS + 1, _POOL_STRIDE):
            for j in range(columns[n] - _POOL_RADIUS, columns[n] + _POOL_RADIUS + 1, _POOL_STRIDE):
                if 0 <= i < number.shape[0] and 0 <= j < number.shape[1] and number[i, j] >= 0:
                    m = number[i, j]
                    unlike = ((own_flow[m, 0] - u) ** 2 + (own_flow[m, 1] - v) ** 2) / tolerance
                    unlike += (parallax[m] - parallax[n]) ** 2
                    slopes[count] = slope[m]
                    weights[count] = _INDEPENDENT_SHARE * information[m] / (1 + unlike) ** 2
                    count += 1
        mean, scale = 0.0, 2 * prior[n]
        for _ in range(3):
            total, weighted = 1 / prior[n] ** 2, 0.0
            for k in range(count):
                w = weights[k] / (1 + ((slopes[k] - mean) / scale) ** 2)
                total += w
                weighted += w * slopes[k]
            mean, scale = weighted / total, 0.5 * prior[n] + 0.03
        pooled[n] = mean
    return pooled
