"""A shot's stereo rig, and the path along which it moves."""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.demo.script import Shot
from wildact.demo.solids import moved, turned

_AIM_HEIGHT = 0.93
_PAN_DEGREES, _PAN_SECONDS = 9.0, 7.0


def calibration(shot: Shot, frame: int) -> dict[str, NDArray[np.float64]]:
    """OpenCV's M1 D1 M2 D2 R T: a point X of the left camera is R X + T in the right one."""
    focal = shot.focal * shot.width * shot.zoom ** (frame / max(shot.frames - 1, 1))
    left = np.array(
        [[focal, 0, (shot.width - 1) / 2], [0, focal, (shot.height - 1) / 2], [0, 0, 1]]
    )
    right = left.copy()
    right[0, 2] += shot.shift * shot.width
    lens = np.array([shot.distortion, 0, 0, 0, 0.0])
    left_to_right = np.linalg.inv(_right_in_left(shot))
    rotation, translation = left_to_right[:3, :3], left_to_right[:3, 3]
    return {"M1": left, "D1": lens, "M2": right, "D2": lens, "R": rotation, "T": translation}


def _right_in_left(shot: Shot) -> NDArray:
    apart = moved((shot.baseline, 0, 0))
    if shot.rig == "converged":
        toe_in = turned("y", -np.degrees(np.arctan(shot.baseline / 2 / shot.distance)))
        return toe_in @ apart @ toe_in
    if shot.rig == "rough":
        chance = np.random.default_rng([shot.seed, 1])
        return (
            _jolt(chance.uniform(-0.04, 0.04, 3) * shot.baseline, chance.uniform(-1.2, 1.2, 3))
            @ apart
        )
    return apart


def _jolt(offset: NDArray, degrees: NDArray) -> NDArray:
    return (
        moved(offset) @ turned("x", degrees[0]) @ turned("y", degrees[1]) @ turned("z", degrees[2])
    )


def camera_poses(shot: Shot, frame: int) -> tuple[NDArray, NDArray]:
    """(4, 4) from the left camera's axes to the world, and the same for the right camera."""
    chance = np.random.default_rng([shot.seed, 2])
    aside = chance.uniform(-0.5, 0.5)
    if shot.bystander:
        # Neither figure is the one in the middle.
        aside = 0.3 * aside + 0.65 * shot.bystander.side
    left = (
        moved((0, _AIM_HEIGHT, 0))
        @ turned("y", shot.azimuth)
        @ turned("x", -shot.elevation)
        @ moved((aside, 0, shot.distance))
        @ turned("x", 180)
    )
    time = frame / shot.fps
    if shot.camera_motion == "pan":
        sweep = np.sin(2 * np.pi * (time - 0.65) / _PAN_SECONDS) * chance.choice([-1, 1])
        left = left @ turned("y", _PAN_DEGREES * sweep)
    elif shot.camera_motion == "handheld":
        hertz, phase = chance.uniform(0.2, 0.7, (2, 3)), chance.uniform(0, 2 * np.pi, (2, 3))
        drift, shake = np.sin(2 * np.pi * hertz * time + phase)
        left = left @ _jolt(drift * (0.1, 0.04, 0.1), shake * (0.8, 1.5, 1.0))
    return left, left @ _right_in_left(shot)


def pixel_rays(shot: Shot, matrix: NDArray, lens: NDArray) -> NDArray[np.float64]:
    """(height, width, 2): x / z and y / z of the ray through each pixel's centre."""
    columns, rows = np.meshgrid(np.arange(float(shot.width)), np.arange(float(shot.height)))
    seen = (np.stack([columns, rows], axis=-1) - matrix[:2, 2]) / matrix[0, 0]
    if not lens.any():
        return seen
    until = (cv2.TERM_CRITERIA_COUNT, 20, 0.0)
    return cv2.undistortPoints(seen.reshape(-1, 1, 2), np.eye(3), lens, criteria=until).reshape(
        seen.shape
    )
