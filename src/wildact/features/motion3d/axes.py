"""Axes that turn with a region's motion, so that its histogram does not (Hadfield, eq. 9 and 10).

Each function gives (N, 3, 3) rotations, whose rows are the new x, y and z. The leading motion is
turned to point up the picture, where φ and ψ are both zero. A mirror then flips only x, as it does
in the camera's axes.
"""

import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled
from wildact.features.motion3d.regions import RegionVectors


def camera_axes(regions: RegionVectors) -> NDArray[np.float64]:
    return np.tile(np.eye(3), (len(regions.unit), 1, 1))


def strongest_axes(regions: RegionVectors) -> NDArray[np.float64]:
    """Roll, then pitch, until the region's strongest vector points up."""
    u, v, w = _strongest(regions.vectors, regions.starts).T
    roll = np.arctan2(u, -v)
    pitch = np.arctan2(w, np.hypot(u, v))
    x = np.column_stack([np.cos(roll), np.sin(roll), np.zeros_like(roll)])
    y = -np.column_stack(
        [np.sin(roll) * np.cos(pitch), -np.cos(roll) * np.cos(pitch), np.sin(pitch)]
    )
    return np.stack([x, y, np.cross(x, y)], axis=1)


def principal_axes(regions: RegionVectors) -> NDArray[np.float64]:
    """Uncentred PCA. An eigenvector has no sign, so each points the way that motion is skewed."""
    _, columns = np.linalg.eigh(_second_moments(regions.vectors, regions.starts))
    leading = np.ascontiguousarray(columns.transpose(0, 2, 1)[:, :0:-1])
    leading *= np.where(_skew(regions.vectors, regions.starts, leading) < 0, -1, 1)[..., None]
    y, z = -leading[:, 0], leading[:, 1]
    return np.stack([np.cross(y, z), y, z], axis=1)


@compiled()
def _strongest(vectors: NDArray, starts: NDArray) -> NDArray:
    strongest = np.zeros((len(starts) - 1, 3))
    for n in range(len(strongest)):
        most = 0.0
        for m in range(starts[n], starts[n + 1]):
            squared = vectors[m, 0] ** 2 + vectors[m, 1] ** 2 + vectors[m, 2] ** 2
            if squared > most:
                most = squared
                for i in range(3):
                    strongest[n, i] = vectors[m, i]
    return strongest


@compiled(fastmath=True)
def _second_moments(vectors: NDArray, starts: NDArray) -> NDArray:
    moments = np.zeros((len(starts) - 1, 3, 3))
    for n in range(len(moments)):
        for m in range(starts[n], starts[n + 1]):
            for i in range(3):
                for j in range(i + 1):
                    moments[n, i, j] += vectors[m, i] * vectors[m, j]
    return moments


@compiled(fastmath=True)
def _skew(vectors: NDArray, starts: NDArray, axes: NDArray) -> NDArray:
    """(N, 2): the third moment along each of two axes."""
    skew = np.zeros((len(axes), 2))
    for n in range(len(axes)):
        for k in range(2):
            x, y, z = axes[n, k, 0], axes[n, k, 1], axes[n, k, 2]
            total = 0.0
            for m in range(starts[n], starts[n + 1]):
                total += (vectors[m, 0] * x + vectors[m, 1] * y + vectors[m, 2] * z) ** 3
            skew[n, k] = total
    return skew
