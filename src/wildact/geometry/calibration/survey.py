"""Look through a clip for all that calibration needs, and reject views that cannot be a pair."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from wildact.core.errors import ClipRejected
from wildact.geometry.calibration import matching, synchrony, tracking
from wildact.geometry.calibration.tracking import CornerTracks, Trail
from wildact.settings.stages import CalibrationSettings
from wildact.video.footage import Footage
from wildact.video.frames import Frame, read_frames
from wildact.video.sampling import at_rate
from wildact.video.viewport import Viewport, viewport

MIN_MATCHES = 12

_MAX_FPS = 30
_STRETCHES = 4
_MAX_SHOTS = 3
_MIN_SHOT_SHARE = 0.05
_MIN_PIXELS = 160 * 120
_SAME_PLACE_PX = 0.3
_WELL_TRACKED = 12  # frames


@dataclass(frozen=True)
class Stretch:
    """What one uncut run of frames shows, in the source's pixels.

    matches: (N, 2, 2) SIFT matches, as match, view, xy; some are wrong.
    pairs: exact places in both views, from any frame, the actor's included.
    tracks: one entry for each stretch of the shot, in order.
    pixel: the size of a pixel at the working size.
    """

    frames: int
    matches: NDArray
    pairs: CornerTracks
    tracks: list[CornerTracks]
    pixel: float


@dataclass(frozen=True)
class Survey:
    """The longest shots whose views match, longest first; `cut` if there is a cut between any."""

    shots: list[Stretch]
    cut: bool
    textured: bool


def survey(footage: Footage, settings: CalibrationSettings) -> Survey:
    area = footage.extent.width * footage.extent.height
    view = viewport(footage.extent, int(np.clip(area, _MIN_PIXELS, settings.max_pixels)))
    shots: list[Stretch] = []
    cut = textured = False
    for frames in _stretches(footage, view, settings.max_frames):
        found = list(_shots(frames, view, settings))
        textured |= bool(found)
        found = [shot for shot in found if shot.pairs.points.shape[1] >= MIN_MATCHES]
        cut |= len(found) > 1
        shots += found
    if shots and all(map(_same_view, shots)):
        raise ClipRejected(
            "the left and right views are the same view twice, so there is no depth in them. "
            "Check `right` and `layout`, or list the clip as mono"
        )
    shots = sorted((shot for shot in shots if not _same_view(shot)), key=lambda shot: -shot.frames)
    return Survey(shots[:_STRETCHES], cut, textured)


def _stretches(footage: Footage, view: Viewport, max_frames: int) -> Iterator[list[Frame]]:
    """The whole clip if it fits in `max_frames`, else a few stretches spread through it."""
    numbers = footage.frames[at_rate(footage.times, _MAX_FPS)]
    length, starts = len(numbers), np.zeros(1, int)
    if length > max_frames:
        count = min(_STRETCHES, max_frames)
        length = max_frames // count
        starts = np.linspace(0, len(numbers) - length, count).astype(int)
    wanted = numbers[starts[:, None] + np.arange(length)].ravel()
    frames = read_frames(footage, view, only=wanted, stereo=True)
    for _ in starts:
        yield list(islice(frames, length))


def _shots(frames: list[Frame], view: Viewport, settings: CalibrationSettings) -> Iterator[Stretch]:
    shots = [
        trails
        for trails in tracking.shots(frames, settings.corners)
        if trails[0].points.shape[1] >= MIN_MATCHES
    ]
    shots.sort(key=lambda trails: -len(_span(trails)))
    for trails in shots[:_MAX_SHOTS]:
        if trails is shots[0] or len(_span(trails)) > max(_MIN_SHOT_SHARE * len(frames), 1):
            yield _shot(frames, trails, view, settings)


def _span(trails: Sequence[Trail]) -> range:
    return range(trails[0].frames[0], trails[-1].frames[-1] + 1)


def _shot(
    frames: list[Frame], trails: list[Trail], view: Viewport, settings: CalibrationSettings
) -> Stretch:
    span = _span(trails)
    chosen = np.unique(
        ((np.arange(settings.match_frames) + 0.5) / settings.match_frames * len(span)).astype(int)
    )
    # A still pair has no tracks, and needs every match that it can give.
    quick = settings.quick_matches and settings.method == "bundle" and len(span) >= _WELL_TRACKED
    matched = [(frames[span[at]], matching.sift_matches(frames[span[at]], quick)) for at in chosen]
    matches = np.concatenate([found for _, found in matched])
    alignment = matching.rough_alignment(matches, view.width)
    if settings.check_step and (late := synchrony.lag(frames[span.start : span.stop], alignment)):
        raise ClipRejected(
            f"the views are out of step: the right one is about {abs(late):.2f} s "
            f"{'late' if late > 0 else 'early'}. Trim them to start at the same moment"
        )

    tracks = [tracking.refine(frames, trail, alignment) for trail in trails]
    exact = [tracking.refine_matches(*pair, alignment) for pair in matched if len(pair[1])]
    return Stretch(
        frames=len(span),
        matches=_in_source(matches[matching.distinct(matches)], view),
        pairs=_tracks_in_source(_pairs(exact + tracks), view),
        tracks=[_tracks_in_source(each.take(each.seen[0, :, 1]), view) for each in tracks],
        pixel=view.scale[0],
    )


def _pairs(tracks: Sequence[CornerTracks]) -> CornerTracks:
    points = np.concatenate([each.points[each.seen[..., 1]] for each in tracks])
    error = np.concatenate([each.error[each.seen[..., 1]][:, [1, 1]] for each in tracks])
    return CornerTracks(points[None], error[None]).take(matching.distinct(points))


def _same_view(shot: Stretch) -> bool:
    points = shot.pairs.points[0]
    apart = np.linalg.norm(points[:, 1] - points[:, 0], axis=1) > _SAME_PLACE_PX * shot.pixel
    return bool(apart.mean() < 0.01)


def _in_source(points: NDArray, view: Viewport) -> NDArray[np.float64]:
    x, y = np.moveaxis(points.astype(np.float64), -1, 0)
    return np.stack(view.to_source(x, y), axis=-1)


def _tracks_in_source(tracks: CornerTracks, view: Viewport) -> CornerTracks:
    return CornerTracks(_in_source(tracks.points, view), tracks.error * np.array(view.scale))
