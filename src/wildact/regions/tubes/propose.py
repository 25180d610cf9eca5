"""Tubes: for each thing that moves against the background, boxes of several extents."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from wildact.core.regions import Regions
from wildact.motion.flow import flow_steps
from wildact.motion.working import halved_steps
from wildact.regions.tubes.activity import CELLS, Moment, activity
from wildact.regions.tubes.following import agreement, apart, enclose, follow, inside, relative
from wildact.settings.stages import TrackSettings, TubeSettings, WorkingSettings
from wildact.video.footage import Footage
from wildact.video.frames import read_frames
from wildact.video.sampling import at_rate
from wildact.video.viewport import viewport

# Steps held in memory at once.
_STRETCH = 96
_STEADYING_SECONDS = 0.08
# Legs often stand still, so each box has a twin that reaches this much further down.
_LEGS = 0.25
# The next actor is sought outside the tightest box, grown by these cells.
_CLEARANCE = np.array([-5, -5, 5, 5])


def propose(
    footage: Footage, working: WorkingSettings, settings: TubeSettings, tracks: TrackSettings
) -> Regions:
    grid = viewport(footage.extent, CELLS)
    if settings.own_flow:
        fps = working.fps * settings.rate
        view = viewport(footage.extent, round(working.pixels * settings.area))
        motion = flow_steps(read_frames(footage, view, fps=fps))
    else:
        fps, motion = working.fps, halved_steps(footage, working, tracks)
    steps = len(at_rate(footage.times, fps)) - 1
    if steps < 1:
        middle = np.multiply([[[0.25, 0.1, 0.5, 0.8]]], np.tile([grid.width, grid.height], 2))
        return Regions(footage.frames[:1], grid.boxes_to_source(middle), np.zeros(1, np.float32))
    moments = (Moment.of(step, (grid.width, grid.height)) for step in motion)
    length = math.ceil(steps / math.ceil(steps / _STRETCH))
    tracer = _Tracer(settings)
    while stretch := list(islice(moments, length)):
        tracer.add(stretch)
    corners = _steady(np.concatenate(tracer.corners, axis=1), footage.times[-1] / steps)
    boxes = np.concatenate([corners[..., :2], corners[..., 2:] - corners[..., :2]], axis=2)
    prior = np.concatenate(tracer.agreements, axis=1).mean(axis=1)
    return Regions(np.array(tracer.frames, np.int32), grid.boxes_to_source(boxes), prior)


class _Tracer:
    """Extends every tube by one stretch of the clip at a time."""

    def __init__(self, settings: TubeSettings) -> None:
        self._settings = settings
        self._ends: dict[tuple[float, int], NDArray] = {}
        self.frames: list[int] = []
        self.corners: list[NDArray] = []
        self.agreements: list[NDArray] = []

    def add(self, moments: Sequence[Moment]) -> None:
        tubes = [
            tube for memory in self._settings.memories for tube in self._trace(moments, memory)
        ]
        self.frames += [moment.frame for moment in moments]
        self.corners.append(np.stack([corners for corners, _ in tubes]))
        self.agreements.append(np.stack([score for _, score in tubes]))

    def _trace(self, moments: Sequence[Moment], memory: float) -> Iterator[tuple[NDArray, NDArray]]:
        maps = activity(moments, memory)
        whole = None
        for actor in range(self._settings.actors):
            path = follow(maps, self._ends.get((memory, actor)))
            self._ends[memory, actor] = path[-1]
            levels = relative(maps, path)
            whole = levels if whole is None else whole
            if self._settings.valley:
                levels = apart(levels, path, self._settings.valley)
            boxes = [enclose(levels, path, level) for level in sorted(self._settings.thresholds)]
            for corners in boxes + [_with_legs(box, maps.shape[1]) for box in boxes]:
                yield corners, agreement(whole, corners)
            maps = maps * (1 - inside(boxes[-1] + _CLEARANCE, maps.shape))


def _with_legs(corners: NDArray, height: int) -> NDArray:
    bottom = corners[:, 3] + _LEGS * (corners[:, 3] - corners[:, 1])
    return np.c_[corners[:, :3], np.minimum(bottom, height)]


def _steady(corners: NDArray, step_seconds: float) -> NDArray:
    sigma = _STEADYING_SECONDS / step_seconds
    return gaussian_filter1d(corners.astype(np.float32), sigma, axis=1, mode="nearest")
