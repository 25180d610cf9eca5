"""Features along point tracks, after improved dense trajectories (Wang and Schmid, ICCV 2013).

A window of steps slides along the clip. In each, a lattice of points follows the flow, and a sample
of those that move against the background is described.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from wildact.core.features import Extent, LocalFeatures
from wildact.features.tracks.descriptor import CHANNELS, mirrored_vectors, track_vectors
from wildact.features.tracks.tracking import Slice, choose, follow, moving_chances
from wildact.motion.working import halved_steps, working_view
from wildact.settings.stages import TrackSettings, WorkingSettings
from wildact.video.footage import Footage
from wildact.video.viewport import Viewport

__all__ = ["CHANNELS", "describe", "mirror"]

# At a clip's ends, tracks may be cut to this share of their length.
_SHORTEST_SHARE = 0.6
# Its multiples spread evenly, so that neighbouring windows choose different points.
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


def describe(
    footage: Footage, working: WorkingSettings, settings: TrackSettings
) -> Iterator[LocalFeatures]:
    """The tracks of each window in turn, placed at their middle. Two frames are enough."""
    view = working_view(footage, working)
    steps = halved_steps(footage, working, settings)
    slices = (Slice.of(step, settings.min_speed) for step in steps)
    for number, window in enumerate(_windows(slices, settings.seconds)):
        yield _describe_window(window, number, view, settings)


def mirror(features: LocalFeatures, extent: Extent) -> LocalFeatures:
    """The same features, as the left-right flipped clip would give them."""
    return features.mirrored(extent, mirrored_vectors(features.vector))


def _describe_window(
    window: list[Slice], number: int, view: Viewport, settings: TrackSettings
) -> LocalFeatures:
    # A gap between frames must not earn one window more than a whole track's worth.
    seconds = min(sum(piece.seconds for piece in window) / len(window), settings.seconds)
    most = math.ceil(settings.per_second * seconds)
    size, phase = (view.width, view.height), (0.5 + number * _GOLDEN_RATIO) % 1
    tracks = follow(window)
    weights = window[0].trust * moving_chances(tracks, settings.min_speed, size)
    tracks = tracks.take(choose(weights, most, phase))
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
