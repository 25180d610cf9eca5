"""Notice a zoom, and carry it from one segment of a shot to the next."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from wildact.geometry.calibration.bundle import Prior, adjust
from wildact.geometry.calibration.model import ZOOM
from wildact.geometry.calibration.segment import Segment

_MIN_ZOOM = 0.01
# On a real rig that drives forward, a false zoom removes a little of the cost; a true one, most.
_TOLL = 0.3
_CHAINING_ROUNDS = 3


def zooms(rig: NDArray, segments: Sequence[Segment], prior: Prior) -> bool:
    """Whether a changing focal length explains the tracks far better than a fixed one."""
    path = zoom_path(segments)
    if np.ptp(path) < _MIN_ZOOM:
        return False
    free = adjust(rig, segments, replace(prior, zooms=True), 3)
    fixed = adjust(rig, [without_zoom(each) for each in segments], prior, 6)
    return fixed.cost - free.cost > _TOLL * free.cost + 2 * len(path)


def zoom_path(segments: Sequence[Segment]) -> NDArray:
    """The log zoom at every key frame, from the middle of its range."""
    steps = [np.diff(each.poses[:, ZOOM], prepend=each.poses[0, ZOOM]) for each in segments]
    path = np.cumsum(np.concatenate(steps))
    return path - (path.min() + path.max()) / 2


def chain(rig: NDArray, segments: list[Segment], prior: Prior) -> tuple[NDArray, list[Segment]]:
    """Start each segment at the zoom that the last ends with. That moves the fit, so repeat."""
    for _ in range(_CHAINING_ROUNDS):
        firsts = np.cumsum([0] + [len(each.poses) for each in segments[:-1]])
        segments = list(map(_starting_at, segments, zoom_path(segments)[firsts], strict=True))
        fit = adjust(rig, segments, replace(prior, zooms=True), 10, anneal=True)
        rig, segments = fit.rig, fit.segments
    return rig, segments


def without_zoom(segment: Segment) -> Segment:
    poses = segment.poses.copy()
    poses[:, ZOOM] = 0
    return replace(segment, poses=poses)


def _starting_at(segment: Segment, zoom: float) -> Segment:
    change = zoom - segment.poses[0, ZOOM]
    poses = segment.poses.copy()
    poses[:, ZOOM] += change
    return replace(segment, poses=poses, points=segment.points / np.exp(change))
