"""Pick out the tracks that move as one rigid scene, and find the camera's poses from them."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from wildact.geometry.calibration import model
from wildact.geometry.calibration.bundle import Prior, adjust
from wildact.geometry.calibration.canvas import Canvas
from wildact.geometry.calibration.segment import Segment
from wildact.geometry.calibration.survey import MIN_MATCHES
from wildact.geometry.calibration.tracking import CornerTracks

_STILL_PX = 0.5
# The background is taken to hold at least this share of the tracks.
_LEAST_SHARE = 0.4
_TRIALS = 60
_TRIAL_POINTS = 5
# A track is background if its worst squared residual is within this many medians.
_RIGID = 20.0


def background(tracks: CornerTracks, canvas: Canvas, rig: NDArray, pixel: float) -> Segment | None:
    """None if the scene is still, or too little of it can be followed."""
    tracks = tracks.take(np.flatnonzero(tracks.seen[1:, :, 0].any(axis=0)))
    keys = tracks.seen[..., 0].sum(axis=1) >= MIN_MATCHES
    tracks = CornerTracks(tracks.points[keys], tracks.error[keys])
    if keys.sum() < 2 or _motion(tracks) < _STILL_PX * pixel:
        return None
    segment = canvas.segment(tracks, rig)
    random = np.random.default_rng(0)
    for _ in range(3):
        segment = _improve_poses(rig, segment, random)
    held = Prior(rig, np.zeros_like(rig), zooms=True)
    (segment,) = adjust(rig, [segment], held, 2, anneal=True).segments
    return rigid_part(rig, segment)


def rigid_part(rig: NDArray, segment: Segment) -> Segment | None:
    segment = segment.take((segment.squared(rig) / segment.noise).max(axis=0) < _RIGID)
    return segment if segment.visible.sum(axis=1).min() >= MIN_MATCHES else None


def _motion(tracks: CornerTracks) -> float:
    """The furthest that nearly all points get from their first place."""
    moved = np.linalg.norm(tracks.points[:, :, 0] - tracks.points[0, :, 0], axis=2)
    return max(
        np.quantile(row[seen], _LEAST_SHARE / 2)
        for row, seen in zip(moved, tracks.seen[..., 0], strict=True)
    )


def _improve_poses(rig: NDArray, segment: Segment, random: np.random.Generator) -> Segment:
    """One Gauss-Newton step for each pose, by least quantile of squares (Rousseeuw 1984).

    Reweighting alone is led astray by near points that slide along an edge.
    """
    places, jacobian = model.project(rig, segment.poses, segment.points)
    poses = segment.poses.copy()
    for frame, seen in enumerate(segment.visible[1:], 1):
        slopes = jacobian[frame, seen, 0, :, model.OF_POSE]
        wanted = (segment.seen - places)[0, :, frame].T[seen]
        drawn = random.integers(len(wanted), size=(_TRIALS, _TRIAL_POINTS))
        steps = np.vstack([_solve(slopes[drawn], wanted[drawn]), np.zeros(model.POSE_SIZE)])
        misses = ((slopes @ steps.T - wanted[..., None]) ** 2).sum(axis=1)
        scores = np.quantile(misses, _LEAST_SHARE, axis=0)
        close = misses[:, scores.argmin()] <= 6 * scores.min()
        poses[frame] += _solve(slopes[None, close], wanted[None, close])[0]
    poses[:, model.ZOOM] = poses[:, model.ZOOM].clip(-1, 1)
    return replace(segment, poses=poses)


def _solve(slopes: NDArray, wanted: NDArray) -> NDArray:
    """(S, 7) least-squares steps from (S, n, 2, 7) slopes and (S, n, 2) wanted changes."""
    slopes = slopes.reshape(len(slopes), -1, model.POSE_SIZE)
    normal = slopes.mT @ slopes
    normal += (1e-9 * normal + 1e-8) * np.eye(model.POSE_SIZE)
    return np.linalg.solve(normal, slopes.mT @ wanted.reshape(len(slopes), -1, 1))[..., 0]
