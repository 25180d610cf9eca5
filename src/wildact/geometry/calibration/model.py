"""How a moving stereo rig sees a point, and the derivatives of that.

Picture positions are measured from the centre, in half diagonals. A point is (u, v, d): its
undistorted place in the first left picture, and its disparity from infinity. So a change of focal
length hardly moves it, and it may lie at infinity or beyond. Lenses follow the division model
(Fitzgibbon 2001), which unlike a cubic does not fold over in a wide lens's corners. Small further
terms take up what a real lens adds to that, which would otherwise bias the focal length.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled

# The rig's parameters.
LOG_FOCAL = 0
ROTATION = slice(1, 4)  # of the right camera, as a rotation vector
BASELINE = slice(4, 6)  # its y and z for x = 1, in axes halfway between the cameras'
SHIFT = slice(6, 8)  # of the right principal point from the left
LOG_FOCAL_RATIO = 8  # right to left
CENTRE = slice(9, 11)  # the left principal point
DISTORTION = 11
WAVINESS = 12  # how a real lens departs from the division model towards its edge
DECENTRING = slice(13, 15), slice(15, 17)  # each lens's tangential distortion (Brown 1966)
RIG_SIZE = 17
SIDEWAYS_SHIFT = SHIFT.start

# A key frame's pose: rotation vector, translation, and the log of the zoom.
ZOOM = 6
POSE_SIZE = 7

# The columns of a Jacobian.
OF_RIG = slice(0, RIG_SIZE)
OF_POSE = slice(RIG_SIZE, RIG_SIZE + POSE_SIZE)
OF_POINT = slice(OF_POSE.stop, OF_POSE.stop + 3)
COLUMNS = OF_POINT.stop
_ROTATION, _CENTRE, _DECENTRING = ROTATION.start, CENTRE.start, DECENTRING[0].start
_POSE, _POINT = OF_POSE.start, OF_POINT.start


def relative_pose(rig: NDArray) -> tuple[NDArray, NDArray]:
    """R and T of the right camera."""
    half, _ = _rotation(rig[ROTATION] / 2)
    return half @ half, -half @ np.array([1, *rig[BASELINE]])


def project(rig: NDArray, poses: NDArray, points: NDArray) -> tuple[NDArray, NDArray]:
    """Where (3, N) points appear from (K, 7) poses.

    Returns positions (2, 2, K, N) as view, xy, frame, point, and their Jacobian (K, N, 2, 2, 27).
    """
    turns, turn_slopes = map(np.array, zip(*map(_rotation, poses[:, :3]), strict=True))
    half, half_slopes = _rotation(rig[ROTATION] / 2)
    shifts = -np.concatenate([half_slopes @ np.array([1, *rig[BASELINE]]) / 2, half.T[1:]])
    mounting = *relative_pose(rig), _rotation(rig[ROTATION])[1], shifts
    rig, poses, points = (np.ascontiguousarray(each, np.float64) for each in (rig, poses, points))
    return _project(rig, poses, points, turns, turn_slopes, mounting)


def undistort(places: NDArray, distortion: float) -> NDArray:
    """(..., 2) places, measured from the principal point, as a perfect lens would give them."""
    return places / (1 + distortion * np.vecdot(places, places))[..., None]


@compiled(error_model="numpy")
def lens_gain(rig: NDArray, squared: NDArray) -> tuple:
    """The factor by which the lens moves points out, at these squared radii.

    With it come its derivatives by the squared radius, the distortion and the waviness.
    """
    distortion, waviness = rig[DISTORTION], rig[WAVINESS]
    root = np.sqrt(np.maximum(1 - 4 * distortion * squared, 0.05))
    gain = 2 / (1 + root)
    slope = gain**2 / root
    wave = squared**2 / (1 + squared)
    wave_slope = 1 - 1 / (1 + squared) ** 2
    return gain + waviness * wave, distortion * slope + waviness * wave_slope, slope * squared, wave


@compiled(fastmath=True, error_model="numpy")
def _project(
    rig: NDArray,
    poses: NDArray,
    points: NDArray,
    turns: NDArray,
    turn_slopes: NDArray,
    mounting: tuple,
) -> tuple:
    """`mounting` is the right camera's R and T, then their derivatives by the rig's parameters."""
    rotation, translation, rotation_slopes, shifts = mounting
    places = np.empty((2, 2, len(poses), points.shape[1]))
    jacobian = np.empty((len(poses), points.shape[1], 2, 2, COLUMNS))
    # The point in each camera, and its derivatives by every column.
    seen, moves = np.empty((2, 3)), np.zeros((2, 3, COLUMNS))
    focal = np.exp(rig[LOG_FOCAL])
    for k in range(len(poses)):
        left_scale = focal * np.exp(poses[k, ZOOM])
        scales = left_scale, left_scale * np.exp(rig[LOG_FOCAL_RATIO])
        for n in range(points.shape[1]):
            start, disparity = (points[0, n], points[1, n], focal), points[2, n]
            for i in range(3):
                seen[0, i] = _times(turns[k, i], start) + poses[k, 3 + i] * disparity
                moves[0, i, LOG_FOCAL] = focal * turns[k, i, 2]
                for axis in range(3):
                    moves[0, i, _POSE + axis] = _times(turn_slopes[k, axis, i], start)
                moves[0, i, _POSE + 3 + i] = disparity
                moves[0, i, _POINT], moves[0, i, _POINT + 1] = turns[k, i, 0], turns[k, i, 1]
                moves[0, i, _POINT + 2] = poses[k, 3 + i]
            left = seen[0, 0], seen[0, 1], seen[0, 2]
            for i in range(3):
                seen[1, i] = _times(rotation[i], left) + translation[i] * disparity
                for column in range(COLUMNS):
                    slopes = moves[0, 0, column], moves[0, 1, column], moves[0, 2, column]
                    moves[1, i, column] = _times(rotation[i], slopes)
                moves[1, i, _POINT + 2] += translation[i]
                for axis in range(len(shifts)):
                    turned = _times(rotation_slopes[axis, i], left) if axis < 3 else 0.0
                    moves[1, i, _ROTATION + axis] = turned + shifts[axis, i] * disparity
            for view in range(2):
                x, y = _lens(rig, view, scales[view], seen, moves, jacobian[k, n, view])
                places[view, 0, k, n], places[view, 1, k, n] = x, y
    return places, jacobian


@compiled(inline="always")
def _times(row: NDArray, vector: tuple[float, float, float]) -> float:
    return row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2]


@compiled(inline="always")
def _lens(
    rig: NDArray, view: int, scale: float, seen: NDArray, moves: NDArray, rows: NDArray
) -> tuple[float, float]:
    """One camera's point on its picture. Its (2, 27) derivatives go into `rows`."""
    # A wrong track may pass behind the camera on the way to being outvoted.
    depth = max(seen[view, 2], 0.1 * (abs(seen[view, 0]) + abs(seen[view, 1])) + 0.01)
    flat = scale * seen[view, 0] / depth, scale * seen[view, 1] / depth
    squared = flat[0] ** 2 + flat[1] ** 2
    gain, slope, by_distortion, by_waviness = lens_gain(rig, squared)
    own = _DECENTRING + 2 * view
    along = rig[own] * flat[0] + rig[own + 1] * flat[1]
    for i in range(2):
        j = 1 - i
        by_same = 2 * slope * flat[i] ** 2 + gain + 4 * rig[own + i] * flat[i] + 2 * along
        by_other = 2 * (slope * flat[i] * flat[j] + rig[own + i] * flat[j] + rig[own + j] * flat[i])
        by_scale = by_same * flat[i] + by_other * flat[j]
        a, b, c = by_same * scale / depth, by_other * scale / depth, -by_scale / depth
        for column in range(COLUMNS):
            rows[i, column] = (
                a * moves[view, i, column] + b * moves[view, j, column] + c * moves[view, 2, column]
            )
        rows[i, LOG_FOCAL] += by_scale
        rows[i, _POSE + ZOOM], rows[i, LOG_FOCAL_RATIO] = by_scale, view * by_scale
        rows[i, DISTORTION], rows[i, WAVINESS] = by_distortion * flat[i], by_waviness * flat[i]
        rows[i, own + i], rows[i, own + j] = 2 * flat[i] ** 2 + squared, 2 * flat[i] * flat[j]
        rows[i, _CENTRE + i], rows[i, SIDEWAYS_SHIFT + i] = 1, view
    x = (gain + 2 * along) * flat[0] + squared * rig[own] + view * rig[SIDEWAYS_SHIFT]
    y = (gain + 2 * along) * flat[1] + squared * rig[own + 1] + view * rig[SIDEWAYS_SHIFT + 1]
    return x + rig[_CENTRE], y + rig[_CENTRE + 1]


def _rotation(vector: NDArray) -> tuple[NDArray, NDArray]:
    """The (3, 3) matrix, and its (3, 3, 3) derivatives by each component of the vector."""
    matrix, slopes = cv2.Rodrigues(np.ascontiguousarray(vector))
    return matrix, slopes.reshape(3, 3, 3)
