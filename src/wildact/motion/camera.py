"""The camera's motion between two pictures, as a homography fitted robustly to their dense flow.

Wang and Schmid (ICCV 2013) match keypoints and mask people out with a detector. Here the flow's
own vectors vote, and those near the picture's edge count most, since actors are framed centrally.
"""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

_VOTERS = 500
_HYPOTHESES = 48
_REFINEMENTS = 4
# A vector agrees with a model within this share of the picture's size, plus a share of its length.
_TOLERANCE = 0.0018
_TOLERANCE_PER_LENGTH = 0.05
_CENTRE_WEIGHT = 0.08
# Flow is a guess where the picture is flat: below this many grey levels a pixel it counts less.
_FLAT_GRADIENT = 2.0
# Pulls the affine and perspective terms toward zero where few vectors hold them.
_RIDGE = np.diag([1e-4, 1e-4, 1e-9, 1e-4, 1e-4, 1e-9, 2e-4, 2e-4])


def fit_camera(flow: NDArray[np.float32], picture: NDArray[np.uint8]) -> NDArray[np.float64]:
    """The (3, 3) homography that takes the background's pixels in `picture` along `flow`."""
    height, width = picture.shape
    size = np.sqrt(height * width)
    rows, columns, edge_weight = _voters(height, width)
    to_unit = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, size]]) / size
    points = np.stack([columns, rows, np.ones_like(rows)], axis=1) @ to_unit.T
    vectors = flow[rows, columns] / size
    weights = edge_weight * _texture(picture)[rows, columns]
    weights /= weights.sum()
    tolerance = _TOLERANCE + _TOLERANCE_PER_LENGTH * np.median(np.hypot(*vectors.T))

    errors = _best_affine_errors(points, vectors, weights, tolerance)
    homography = _refine(points, vectors, weights, errors, tolerance)
    return np.linalg.solve(to_unit, homography @ to_unit)


def camera_flow(camera: NDArray[np.float64], height: int, width: int) -> NDArray[np.float32]:
    """(H, W, 2): the flow that the homography `camera` alone would cause."""
    pixels = _pixels(height, width)
    return np.subtract(cv2.perspectiveTransform(pixels, camera), pixels, dtype=np.float32)


def _best_affine_errors(
    points: NDArray, vectors: NDArray, weights: NDArray, tolerance: float
) -> NDArray[np.float64]:
    """(N,) squared errors under the best of: no motion, shifts, and affine fits to random sets."""
    sets = np.random.default_rng(0).choice(len(points), (_HYPOTHESES, 3), p=weights)
    transposed = points[sets].transpose(0, 2, 1)
    affine = np.linalg.solve(transposed @ points[sets] + _RIDGE[:3, :3], transposed @ vectors[sets])
    shifts = np.zeros((_HYPOTHESES // 3 + 1, 3, 2))
    shifts[1:, 2] = vectors[sets[: _HYPOTHESES // 3, 0]]
    models = np.concatenate([shifts, affine])
    across, down = (models[:, :, axis] @ points.T - vectors[:, axis] for axis in (0, 1))
    errors = across**2 + down**2
    return errors[np.argmin(np.minimum(errors, tolerance**2) @ weights)]


def _refine(
    points: NDArray, vectors: NDArray, weights: NDArray, errors: NDArray, tolerance: float
) -> NDArray[np.float64]:
    """Reweighted least squares with Tukey's biweight, on the homography's linear equations."""
    equations = np.zeros((2, len(points), 8))
    equations[0, :, :3] = equations[1, :, 3:6] = points
    equations[:, :, 6:] = -(points[:, :2] + vectors).T[:, :, None] * points[:, :2]
    design, target = equations.reshape(-1, 8), vectors.T.ravel()
    for _ in range(_REFINEMENTS):
        agreement = np.maximum(1 - errors / (2 * tolerance) ** 2, 0) ** 2
        weighted = design.T * np.tile(weights * agreement, 2)
        terms = np.linalg.solve(weighted @ design + _RIDGE, weighted @ target)
        errors = ((design @ terms - target) ** 2).reshape(2, -1).sum(axis=0)
    return np.eye(3) + np.append(terms, 0).reshape(3, 3)


def _texture(picture: NDArray[np.uint8]) -> NDArray[np.float32]:
    """(H, W) weights, from nearly 0 where the picture is flat to 1 where it has detail."""
    edges = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    gradient = cv2.blur(edges, (9, 9)).astype(np.float32) / 2
    return np.clip(gradient / _FLAT_GRADIENT, 0.05, 1, dtype=np.float32)


@lru_cache(maxsize=4)
def _voters(height: int, width: int) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray]:
    """Rows, columns and weights of an even grid of pixels."""
    spacing = np.sqrt(height * width / _VOTERS)
    counts = [max(round(side / spacing), 2) for side in (height, width)]
    down, across = np.meshgrid(*((np.arange(n) + 0.5) / n for n in counts), indexing="ij")
    # Bodies are often cut by the picture's lower edge, so that edge is not favoured.
    outwardness = np.maximum(np.abs(2 * across - 1), 1 - 2 * down).ravel()
    rows, columns = (down * height).astype(np.intp), (across * width).astype(np.intp)
    return rows.ravel(), columns.ravel(), _CENTRE_WEIGHT + outwardness**2


@lru_cache(maxsize=4)
def _pixels(height: int, width: int) -> NDArray[np.float32]:
    return np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=2).astype(np.float32)
