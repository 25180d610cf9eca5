"""Mean shift with a flat kernel (Comaniciu and Meer, TPAMI 2002), all points at once."""

import numpy as np
from numpy.typing import NDArray

_MAX_ITERATIONS = 30
_SMALLEST_BANDWIDTH = 0.01


def squared_distances(first: NDArray, second: NDArray) -> NDArray:
    """(N, M) between the rows of (N, D) and (M, D)."""
    lengths = np.square(first).sum(axis=1)[:, None] + np.square(second).sum(axis=1)
    return np.maximum(lengths - 2 * first @ second.T, 0)


def estimate_bandwidth(points: NDArray, quantile: float) -> float:
    """The median, over points, of the radius that holds this share of all points."""
    rank = min(max(round(quantile * len(points)), 1), len(points) - 1)
    radii = np.partition(squared_distances(points, points), rank, axis=1)[:, rank]
    return max(float(np.sqrt(np.median(radii))), _SMALLEST_BANDWIDTH)


def find_modes(points: NDArray, bandwidth: float) -> NDArray:
    """(K, D) peaks of the points' density, densest first, at least a bandwidth apart."""
    modes, support = points.copy(), np.zeros(len(points))
    moving = np.arange(len(points))
    for _ in range(_MAX_ITERATIONS):
        near = (squared_distances(modes[moving], points) <= bandwidth**2).astype(points.dtype)
        support[moving] = near.sum(axis=1)
        shifted = near @ points / np.maximum(support[moving], 1)[:, None]
        steps = np.linalg.norm(shifted - modes[moving], axis=1)
        modes[moving] = shifted
        moving = moving[steps > 1e-3 * bandwidth]
        if not len(moving):
            break
    return _merge(modes[np.argsort(-support, kind="stable")], bandwidth)


def _merge(modes: NDArray, bandwidth: float) -> NDArray:
    apart = squared_distances(modes, modes) > bandwidth**2
    kept = np.ones(len(modes), bool)
    for index in range(len(modes)):
        if kept[index]:
            kept[index + 1 :] &= apart[index, index + 1 :]
    return modes[kept]
