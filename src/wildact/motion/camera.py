"""The camera's motion between two pictures, as a homography fitted robustly to their dense flow.

Wang and Schmid (ICCV 2013) match keypoints and mask people out with a detector. Here the flow's
own vectors vote, and those near the picture's edge count most, since actors are framed centrally.
"""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled

_VOTERS = 500
_HYPOTHESES = 48
_DRAWS = np.random.default_rng(0).random((_HYPOTHESES, 3))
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
    rows, columns, edge_weight, to_unit, places = _voters(height, width)
    vectors = np.ascontiguousarray(flow[rows, columns].T) / np.sqrt(height * width)
    weights = edge_weight * _texture(picture, rows, columns)
    weights /= weights.sum()
    tolerance = _TOLERANCE + _TOLERANCE_PER_LENGTH * np.median(np.hypot(*vectors))

    models = _affine_guesses(places, vectors, weights)
    errors = _least_errors(models, places, vectors, weights, tolerance)
    # Reweighted least squares on the homography's linear equations.
    equations = _equations(places, vectors)
    for _ in range(_REFINEMENTS):
        agreement = np.maximum(1 - errors / (2 * tolerance) ** 2, 0) ** 2  # Tukey's biweight
        products = (equations * (weights * agreement)).reshape(9, -1) @ equations.reshape(9, -1).T
        terms = np.append(np.linalg.solve(products[:8, :8] + _RIDGE, products[:8, 8]), -1)
        errors = np.square(terms @ equations.reshape(9, -1)).reshape(2, -1).sum(axis=0)
    homography = np.eye(3) + np.append(terms[:8], 0).reshape(3, 3)
    return np.linalg.solve(to_unit, homography @ to_unit)


def camera_flow(camera: NDArray[np.float64], height: int, width: int) -> NDArray[np.float32]:
    """(H, W, 2): the flow that the homography `camera` alone would cause."""
    pixels = _pixels(height, width)
    return np.subtract(cv2.perspectiveTransform(pixels, camera), pixels, dtype=np.float32)


def _affine_guesses(places: NDArray, vectors: NDArray, weights: NDArray) -> NDArray[np.float64]:
    """(M, 3, 2): no motion, shifts, and affine fits to random sets."""
    sets = np.searchsorted(np.cumsum(weights)[:-1], _DRAWS, side="right")
    points, moves = places.T[sets], vectors.T[sets]
    affine = np.linalg.solve(points.mT @ points + _RIDGE[:3, :3], points.mT @ moves)
    shifts = np.zeros((_HYPOTHESES // 3 + 1, 3, 2))
    shifts[1:, 2] = moves[: _HYPOTHESES // 3, 0]
    return np.concatenate([shifts, affine])


@compiled(fastmath=True)
def _least_errors(
    models: NDArray, places: NDArray, vectors: NDArray, weights: NDArray, tolerance: float
) -> NDArray:
    """(N,) squared errors under the model with the least truncated ones."""
    errors, costs = np.empty((len(models), len(weights))), np.empty(len(models))
    for m in range(len(models)):
        (a, b), (c, d), (e, f) = models[m]
        cost = 0.0
        for n in range(len(weights)):
            across = a * places[0, n] + c * places[1, n] + e - vectors[0, n]
            down = b * places[0, n] + d * places[1, n] + f - vectors[1, n]
            errors[m, n] = error = across * across + down * down
            cost += weights[n] * min(error, tolerance * tolerance)
        costs[m] = cost
    return errors[costs.argmin()]


def _equations(places: NDArray, vectors: NDArray) -> NDArray[np.float64]:
    """(9, 2, N): for each component of each vector, the eight terms' factors and the component."""
    equations = np.zeros((9, *vectors.shape))
    equations[:3, 0] = equations[3:6, 1] = places
    equations[6:8] = -(places[:2] + vectors) * places[:2, None]
    equations[8] = vectors
    return equations


def _texture(picture: NDArray[np.uint8], rows: NDArray, columns: NDArray) -> NDArray:
    """(N,) weights, from nearly 0 where the picture is flat to 1 where it has detail."""
    edges = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    gradient = cv2.blur(edges, (9, 9))[rows, columns] / 2
    return np.clip(gradient / _FLAT_GRADIENT, 0.05, 1)


@lru_cache(maxsize=4)
def _voters(height: int, width: int) -> tuple[NDArray, ...]:
    """An even grid's rows, columns and weights; a map to the picture's units, and (3, N) places."""
    size = np.sqrt(height * width)
    counts = [max(round(side * _VOTERS**0.5 / size), 2) for side in (height, width)]
    grid = np.meshgrid(*((np.arange(n) + 0.5) / n for n in counts), indexing="ij")
    down, across = map(np.ravel, grid)
    # Bodies are often cut by the picture's lower edge, so that edge is not favoured.
    outwardness = np.maximum(np.abs(2 * across - 1), 1 - 2 * down)
    rows, columns = (down * height).astype(np.intp), (across * width).astype(np.intp)
    to_unit = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, size]]) / size
    places = to_unit @ [columns, rows, np.ones_like(rows)]
    return rows, columns, _CENTRE_WEIGHT + outwardness**2, to_unit, places


@lru_cache(maxsize=4)
def _pixels(height: int, width: int) -> NDArray[np.float32]:
    return np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=2).astype(np.float32)
