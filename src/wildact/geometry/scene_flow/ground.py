"""Which way is up: the floor, if one is seen, and otherwise the camera's own vertical."""

import numpy as np
from numpy.typing import NDArray

from wildact.geometry.scene_flow.field import SceneFlow

_SAMPLES = 600
_TRIALS = 100
_INLIER_PX = 0.5
# A plane is the floor if it holds this share of the background, and is this near to level.
_MIN_SHARE = 0.1
_MAX_TILT = np.radians(50)
_CAMERA_UP = np.array([0.0, -1.0, 0.0])


def ground_plane(field: SceneFlow) -> NDArray[np.float64]:
    """(4,): a unit normal that points up, and the camera's height above the plane.

    With no floor in sight, the plane is level with the camera and passes through it.
    """
    lattice = field.lattice
    nodes = np.flatnonzero(field.trusted & ~field.moving)
    if len(nodes) < _SAMPLES / 10:
        return np.append(_CAMERA_UP, 0)
    rng = np.random.default_rng(0)
    nodes = rng.choice(nodes, _SAMPLES)
    # A plane in space is a plane in x, y and parallax too, where the errors are even.
    pixels = np.column_stack([lattice.pixels.reshape(-1, 2)[nodes], np.ones(_SAMPLES)])
    parallax = field.parallax.take(nodes)
    triples = rng.integers(_SAMPLES, size=(_TRIALS, 3))
    triples = triples[np.abs(np.linalg.det(pixels[triples])) > 0.5]
    slopes = np.linalg.solve(pixels[triples], parallax[triples, None])[..., 0]
    level = _planes(slopes, lattice.camera)[:, :3] @ _CAMERA_UP > np.cos(_MAX_TILT)
    inliers = np.abs(slopes[level] @ pixels.T - parallax) < _INLIER_PX
    counts = inliers.sum(axis=1)
    if counts.max(initial=0) < _MIN_SHARE * _SAMPLES:
        return np.append(_CAMERA_UP, 0)
    best = inliers[counts.argmax()]
    return _planes(np.linalg.lstsq(pixels[best], parallax[best])[0][None], lattice.camera)[0]


def _planes(slopes: NDArray, camera: NDArray) -> NDArray[np.float64]:
    """(N, 4) planes that face the camera, from (N, 3) a, b, c of parallax = a x + b y + c."""
    planes = np.insert(-slopes, 2, 1, axis=1) @ camera
    return planes / np.maximum(np.linalg.norm(planes[:, :3], axis=1, keepdims=True), 1e-12)
