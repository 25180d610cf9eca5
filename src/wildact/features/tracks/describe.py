"""Features along point tracks, after improved dense trajectories (Wang and Schmid, ICCV 2013).

A window of steps slides along the clip. In each, a lattice of points follows the flow, and a sample
of those that move against the background is described.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from wildact.core.features import Extent, LocalFeatures
from wildact.features.tracks.descriptor import CHANNELS, mirrored_vectors, track_vectors
from wildact.features.tracks.histograms import LATTICE
from wildact.features.tracks.tracking import Slice, choose, follow_lattice, moving_chances
from wildact.motion.flow import flow_steps
from wildact.settings.stages import TrackSettings, WorkingSettings
from wildact.video.footage import Footage
from wildact.video.frames import Frame, read_frames
from wildact.video.sampling import at_rate
from wildact.video.viewport import Viewport, viewport

__all__ = ["CHANNELS", "describe", "mirror"]

# At a clip's ends, tracks may be cut to this share of their length.
_SHORTEST_SHARE = 0.6
# Its multiples spread evenly, so that neighbouring windows choose different points.
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


def describe(
    footage: Footage, working: WorkingSettings, settings: TrackSettings
) -> Iterator[LocalFeatures]:
    """The tracks of each window in turn, placed at their middle. Two frames are enough."""
    view = _whole_squares(viewport(footage.extent, working.pixels))
    steps = flow_steps(_working_frames(footage, view, working.fps), settings.flow)
    slices = (Slice.of(step, settings.min_speed) for step in steps)
    for number, window in enumerate(_windows(slices, settings.seconds)):
        yield _describe_window(window, number, view, settings)


def mirror(features: LocalFeatures, extent: Extent) -> LocalFeatures:
    """The same features, as the left-right flipped clip would give them."""
    x = np.float32(2 * extent.x + extent.width - 1) - features.x
    return LocalFeatures(features.frame, x, features.y, mirrored_vectors(features.vector))


def _describe_window(
    window: list[Slice], number: int, view: Viewport, settings: TrackSettings
) -> LocalFeatures:
    # A gap between frames must not earn one window more than a whole track's worth.
    seconds = min(sum(piece.seconds for piece in window) / len(window), settings.seconds)
    most = math.ceil(settings.per_second * seconds)
    size, phase = (view.width, view.height), (0.5 + number * _GOLDEN_RATIO) % 1
    lattice = follow_lattice(window)
    weights = window[0].trust * moving_chances(lattice, settings.min_speed, size)
    tracks = lattice.take(choose(weights, most, phase))
    middle = len(window) // 2
    points = np.clip(tracks.positions[middle], 0, np.subtract(size, 1))
    sides = np.take(settings.patches, np.arange(len(points)) + number, mode="wrap")
    x, y = view.to_source(*points.T)
    return LocalFeatures(
        np.full(len(points), window[middle].frame, np.int32),
        x.astype(np.float32),
        y.astype(np.float32),
        track_vectors(tracks, window, sides),
    )


def _windows(slices: Iterable[Slice], seconds: float) -> Iterator[list[Slice]]:
    """Runs of steps that last about `seconds`: shorter at the ends, or all of a short clip."""
    held: deque[Slice] = deque()

    def duration() -> float:
        return sum(piece.seconds for piece in held)

    for piece in slices:
        held.append(piece)
        while len(held) > 1 and duration() - held[0].seconds / 2 > seconds:
            held.popleft()
        if duration() >= _SHORTEST_SHARE * seconds:
            yield list(held)
    if held and duration() < _SHORTEST_SHARE * seconds:
        yield list(held)
    while held:
        held.popleft()
        if duration() >= _SHORTEST_SHARE * seconds:
            yield list(held)


def _working_frames(footage: Footage, view: Viewport, fps: float) -> Iterator[Frame]:
    """A clip that is over within one working step gives its first and last frames."""
    if len(at_rate(footage.times, fps)) > 1:
        return read_frames(footage, view, fps=fps)
    return read_frames(footage, view, only=footage.frames[[0, -1]])


def _whole_squares(view: Viewport) -> Viewport:
    width, height = (max(round(side / LATTICE), 1) * LATTICE for side in (view.width, view.height))
    return replace(view, width=width, height=height)
