"""Follow corners through a run of frames, and split the run where it is cut."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.geometry.calibration.matching import corners, follow
from wildact.geometry.calibration.patches import Patches, Placement, correlation, smooth, warps_at
from wildact.video.frames import Frame

_STEP_SECONDS = 0.06
_TRAIL_SECONDS = 3.0
_KEY_FRAMES = 7
_FOLLOWED_CORRELATION = 0.7
# A trail ends when this share of its corners is left; a cut leaves fewer in a single step.
_SPENT_SHARE = 0.45
_CUT_SHARE = 0.35


@dataclass(frozen=True)
class Trail:
    """Rough paths of one frame's corners in the left view.

    frames: T places in the run. points: (T, N, 2). alive: (T, N).
    """

    frames: list[int]
    points: NDArray[np.float32]
    alive: NDArray[np.bool_]


@dataclass(frozen=True)
class CornerTracks:
    """N points at K key frames, in both views. Points that are not tracked have K = 1.

    points, error: (K, N, 2, 2) as frame, point, view, xy. The error is inf where a point is unseen.
    """

    points: NDArray
    error: NDArray

    @property
    def seen(self) -> NDArray[np.bool_]:
        """(K, N, 2)"""
        return np.isfinite(self.error[..., 0])

    def take(self, columns: NDArray) -> CornerTracks:
        return CornerTracks(self.points[:, columns], self.error[:, columns])


def shots(frames: Sequence[Frame], count: int) -> Iterator[list[Trail]]:
    """Each shot's trails of `count` corners. A trail starts where the one before it ends."""
    steps = _steps(frames)
    shot: list[Trail] = []
    start = 0
    while start < len(steps):
        trail, ends_shot = _trail(frames, steps[start:], count)
        if len(trail.frames) > 1 or not shot:
            shot.append(trail)
        start += len(trail.frames) - 1
        if ends_shot:
            yield shot
            shot = []
            start += 1


def refine(frames: Sequence[Frame], trail: Trail, alignment: NDArray) -> CornerTracks:
    """Place a trail's corners exactly, in both views of a few of its frames."""
    keys = np.unique(np.linspace(0, len(trail.frames) - 1, _KEY_FRAMES).round().astype(int))
    start = trail.points[0]
    patches = Patches(smooth(frames[trail.frames[0]].left), start)
    left = Placement(warps_at(start), np.zeros_like(start))
    disparity = start @ alignment[:, :2].T + alignment[:, 2] - start
    stretch = np.tile(alignment[:, :2], (len(start), 1, 1))
    drift = np.zeros_like(start)
    points, error = [], []
    for key in keys:
        frame = frames[trail.frames[key]]
        assert frame.right is not None
        if key:
            guess = warps_at(trail.points[key] + drift, left.warps[:, :, :2])
            left = patches.place(smooth(frame.left), guess, trail.alive[key])
            drift = left.points - trail.points[key]
        near = follow(
            frame.left, _like(frame.right, frame.left), left.points, left.points + disparity
        )
        guess = warps_at(near, stretch @ left.warps[:, :, :2])
        right = patches.place(smooth(frame.right), guess, left.found)
        both = right.found
        disparity[both] = (right.points - left.points)[both]
        stretch[both] = right.warps[both, :, :2] @ np.linalg.inv(left.warps[both, :, :2])
        points.append(np.stack([left.points, right.points], axis=1))
        error.append(np.stack([left.error if key else right.error, right.error], axis=1))
    return CornerTracks(np.stack(points), np.stack(error))


def refine_matches(frame: Frame, matches: NDArray, alignment: NDArray) -> CornerTracks:
    """Place (N, 2, 2) rough matches exactly. N is at least 1."""
    assert frame.right is not None
    patches = Patches(smooth(frame.left), matches[:, 0])
    right = patches.place(smooth(frame.right), warps_at(matches[:, 1], alignment[:, :2]))
    points = np.stack([matches[:, 0], right.points], axis=1)
    return CornerTracks(points[None], np.stack([right.error] * 2, axis=1)[None])


def _steps(frames: Sequence[Frame]) -> list[int]:
    steps = [0]
    for place, frame in enumerate(frames[1:], 1):
        if frame.time - frames[steps[-1]].time >= _STEP_SECONDS or place == len(frames) - 1:
            steps.append(place)
    return steps


def _trail(frames: Sequence[Frame], steps: Sequence[int], count: int) -> tuple[Trail, bool]:
    """The trail from the first of `steps`, and whether the shot ends with it."""
    points = [corners(frames[steps[0]].left, count)]
    alive = [np.ones(len(points[0]), bool)]
    velocity = np.zeros_like(points[0])
    ends_shot = True
    for before, after in zip(steps, steps[1:] if len(velocity) else [], strict=False):
        first, rows = frames[before].left, np.flatnonzero(alive[-1])
        second = _like(frames[after].left, first)
        moved, kept = points[-1].copy(), np.zeros_like(alive[-1])
        moved[rows] = follow(first, second, moved[rows], moved[rows] + velocity[rows])
        inside = ((moved[rows] >= 0) & (moved[rows] < first.shape[::-1])).all(axis=1)
        alike = correlation(first, points[-1][rows], second, moved[rows]) > _FOLLOWED_CORRELATION
        kept[rows] = inside & alike
        if kept.sum() <= _CUT_SHARE * len(rows):
            break
        moved[~kept] = points[-1][~kept]
        velocity = moved - points[-1]
        points.append(moved)
        alive.append(kept)
        long = frames[after].time - frames[steps[0]].time > _TRAIL_SECONDS
        if (long or kept.mean() < _SPENT_SHARE) and after != steps[-1]:
            ends_shot = False
            break
    return Trail(list(steps[: len(points)]), np.stack(points), np.stack(alive)), ends_shot


def _like(picture: NDArray, model: NDArray) -> NDArray:
    """The picture at the model's exposure, which Lucas-Kanade takes for granted."""
    (mean, spread), (wanted_mean, wanted_spread) = (
        np.ravel(cv2.meanStdDev(each)).tolist() for each in (picture, model)
    )
    gain = (wanted_spread + 1) / (spread + 1)
    return cv2.addWeighted(picture, gain, picture, 0, wanted_mean - gain * mean)
