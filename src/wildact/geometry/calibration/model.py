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


def relative_pose(rig: NDArray) -> tuple[NDArray, NDArray]:
    """R and T of the right camera."""
    half, _ = _rotation(rig[ROTATION] / 2)
    return half @ half, -half @ np.array([1, *rig[BASELINE]])


def project(rig: NDArray, poses: NDArray, points: NDArray) -> tuple[NDArray, NDArray]:
    """Where (3, N) points appear from (K, 7) poses.

    Returns positions (2, 2, K, N) as view, xy, frame, point, and their Jacobian (27, 2, 2, K, N).
    """
    focal, disparity = np.exp(rig[LOG_FOCAL]), points[2]
    start = np.stack([points[0], points[1], np.full_like(disparity, focal)])
    turns, turn_slopes = (
        np.stack(part) for part in zip(*map(_rotation, poses[:, :3]), strict=True)
    )
    left = (turns @ start + poses[:, 3:6, None] * disparity).swapaxes(0, 1)

    # Derivatives of the point in the left camera: by log f, the pose, then the point.
    moves = np.zeros((10, *left.shape))
    moves[0] = focal * turns[:, :, 2].T[..., None]
    moves[1:4] = (turn_slopes @ start).transpose(1, 2, 0, 3)
    moves[[4, 5, 6], [0, 1, 2]] = disparity
    moves[7:9] = turns[:, :, :2].T[..., None]
    moves[9] = poses[:, 3:6].T[..., None]

    rotation, translation = relative_pose(rig)
    right = np.tensordot(rotation, left, 1) + translation[:, None, None] * disparity
    right_moves = (rotation @ moves.reshape(10, 3, -1)).reshape(moves.shape)
    right_moves[9] += translation[:, None, None]

    positions = np.empty((2, 2, *left.shape[1:]))
    jacobian = np.zeros((OF_POINT.stop, *positions.shape))
    for view, (point, slopes) in enumerate(((left, moves), (right, right_moves))):
        scale = focal * np.exp(poses[:, ZOOM, None] + view * rig[LOG_FOCAL_RATIO])
        place, by_point, by_scale, by_lens = _lens(point, scale, rig, rig[DECENTRING[view]])
        positions[view] = place + (rig[CENTRE] + view * rig[SHIFT])[:, None, None]
        carried = np.einsum("ijkn,pjkn->pikn", by_point, slopes)
        columns = jacobian[:, view]
        columns[LOG_FOCAL] = carried[0] + by_scale
        columns[[DISTORTION, WAVINESS]], columns[DECENTRING[view]] = by_lens[:2], by_lens[2:]
        columns[CENTRE] = np.eye(2)[..., None, None]
        columns[OF_POSE][:ZOOM] = carried[1:7]
        columns[OF_POSE][ZOOM] = by_scale
        columns[OF_POINT] = carried[7:]
    columns[SHIFT] = columns[CENTRE]
    columns[LOG_FOCAL_RATIO] = by_scale
    columns[ROTATION.start : BASELINE.stop] = np.einsum(
        "ijkn,pjkn->pikn", by_point, _mounting_slopes(rig, left, disparity)
    )
    return positions, jacobian


def undistort(places: NDArray, distortion: float) -> NDArray:
    """(..., 2) places, measured from the principal point, as a perfect lens would give them."""
    return places / (1 + distortion * np.vecdot(places, places))[..., None]


def lens_gain(rig: NDArray, squared: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """The factor by which the lens moves points out, at these squared radii.

    With it come its derivatives by the squared radius and, (2, ...), by the lens's parameters.
    """
    distortion, waviness = rig[DISTORTION], rig[WAVINESS]
    root = np.sqrt(np.maximum(1 - 4 * distortion * squared, 0.05))
    gain = 2 / (1 + root)
    slope = gain**2 / root
    wave = squared**2 / (1 + squared)
    wave_slope = 1 - 1 / (1 + squared) ** 2
    return (
        gain + waviness * wave,
        distortion * slope + waviness * wave_slope,
        np.stack([slope * squared, wave]),
    )


def _lens(
    point: NDArray, scale: NDArray, rig: NDArray, decentring: NDArray
) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """A camera's (3, K, N) points on its picture; derivatives by them, log scale and the lens."""
    # A wrong track may pass behind the camera on the way to being outvoted.
    depth = np.maximum(point[2], 0.1 * np.abs(point[:2]).sum(axis=0) + 0.01)
    flat = scale * point[:2] / depth
    squared = (flat**2).sum(axis=0)
    gain, slope, by_radial = lens_gain(rig, squared)
    outer, identity = flat[:, None] * flat, np.eye(2)[..., None, None]
    by_decentring = 2 * outer + squared * identity
    place = gain * flat
    by_flat = 2 * slope * outer + gain * identity
    if decentring.any():
        place += np.tensordot(decentring, by_decentring, 1)
        mixed = decentring[:, None, None, None] * flat
        by_flat += 2 * (mixed + mixed.swapaxes(0, 1) + np.trace(mixed) * identity)
    by_scale = (by_flat * flat).sum(axis=1)
    by_point = np.concatenate([by_flat * scale, -by_scale[:, None]], axis=1) / depth
    return place, by_point, by_scale, np.concatenate([by_radial[:, None] * flat, by_decentring])


def _mounting_slopes(rig: NDArray, left: NDArray, disparity: NDArray) -> NDArray:
    """(5, 3, K, N): how points in the right camera move with its rotation and baseline."""
    half, half_slopes = _rotation(rig[ROTATION] / 2)
    shifts = -np.concatenate([half_slopes @ np.array([1, *rig[BASELINE]]) / 2, half.T[1:]])
    slopes = shifts[..., None, None] * np.broadcast_to(disparity, left.shape[1:])
    slopes[:3] += np.tensordot(_rotation(rig[ROTATION])[1], left, 1)
    return slopes


def _rotation(vector: NDArray) -> tuple[NDArray, NDArray]:
    """The (3, 3) matrix, and its (3, 3, 3) derivatives by each component of the vector."""
    matrix, slopes = cv2.Rodrigues(np.ascontiguousarray(vector))
    return matrix, slopes.reshape(3, 3, 3)
