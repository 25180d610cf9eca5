"""One pass over a track: which frames the clip has, when they are, and whether they are sound."""

import math
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import av
import numpy as np
from numpy.typing import NDArray

from wildact.core.clip import END_SLACK_S, Source
from wildact.core.errors import ClipRejected
from wildact.dataset.media import is_frames
from wildact.video.clock import ROUNDING_S, Clock
from wildact.video.completeness import check_complete, declared_seconds, least_seconds
from wildact.video.container import has_no_rate, lead_seconds, nominal_rate, open_container
from wildact.video.decoding import Losses, decode, stream_of
from wildact.video.limits import check_length, check_size
from wildact.video.seeking import keyframe_before
from wildact.video.shelves import Shelf
from wildact.video.stills import Stills
from wildact.video.views import Keyframe, Track

type Watcher = Callable[[av.VideoFrame], None]

_SEEK_FROM_S = 2
_KEYFRAME_SPACING = 32
_MOST_DAMAGED = 1 / 3


@dataclass(frozen=True)
class Scan:
    """`times` are seconds as a player shows them, and `track` has gained its keyframes.

    `reached` is the time up to which the file was read. It has an `open_end` if it ran out there
    and states no length of its own.
    """

    track: Track
    frames: NDArray[np.int32]
    times: NDArray[np.float64]
    damaged: int
    reached: float
    open_end: bool = False


def scan(
    path: str, track: Track, source: Source, folder_fps: float, watch: Watcher, shelf: Shelf | None
) -> Scan:
    """Decode the frames from `source.start` to before `source.end`, showing each to `watch`."""
    if is_frames(path):
        return _scan_stills(path, source.fps or folder_fps, source, watch)
    start, end = source.start or 0, math.inf if source.end is None else source.end
    return _scan_video(path, track, start - ROUNDING_S, end - ROUNDING_S, source.fps, watch, shelf)


def join_scans(scans: Sequence[Scan], end: float | None) -> Scan:
    """Scans of one stretch after another, as one. Raises `ClipRejected` if it is of no use."""
    filled = [each for each in scans if len(each.frames)]
    if not filled:
        raise ClipRejected("has no frame between `start` and `end`")
    last = scans[-1]
    if last.open_end and end is not None and end > last.reached + END_SLACK_S:
        raise ClipRejected(
            f"is cut short: it ends after {last.reached:.2f} s, and `end` is {end:g} s. Copy it "
            "again, or set `end` to use what is there"
        )
    keyframes, stop = list(filled[0].track.keyframes), int(filled[0].frames[-1]) + 1
    for later in filled[1:]:
        # A scan that began by seeking has counted the frames that were lost before it.
        shift = stop - int(later.frames[0])
        shifted = (Keyframe(number + shift, pts) for number, pts in later.track.keyframes)
        keyframes += [keyframe for keyframe in shifted if keyframe.number >= stop]
        stop += len(later.frames)
    times = np.concatenate([each.times for each in filled])
    damaged = sum(each.damaged for each in scans)
    if damaged > max(_MOST_DAMAGED * len(times), 2):
        raise ClipRejected(f"is damaged: {damaged} frames cannot be decoded properly")
    frames = np.arange(filled[0].frames[0], stop, dtype=np.int32)
    track = replace(filled[0].track, keyframes=tuple(keyframes))
    return Scan(track, frames, times, damaged, last.reached)


def _scan_stills(path: str, fps: float, source: Source, watch: Watcher) -> Scan:
    stills = Stills(path)
    frames = np.arange(stills.count, dtype=np.int32)
    times = (frames + 0.01) / fps
    frames = frames[(times >= (source.start or 0)) & (times < (source.end or math.inf))]
    check_length(len(frames) / fps, len(frames))
    for picture in stills.pictures(frames):
        watch(picture)
    return Scan(Track(), frames, frames / fps, stills.damaged, stills.count / fps)


def _scan_video(
    path: str,
    track: Track,
    start: float,
    end: float,
    fps: float | None,
    watch: Watcher,
    shelf: Shelf | None,
) -> Scan:
    with open_container(path) as container:
        stream = stream_of(container, track)
        # The clock counts from the first frame, which a player may show after some sound.
        lead = lead_seconds(container, stream)
        start, end = start - lead, end - lead
        check_length(min(least_seconds(container, stream), end) - start)
        if fps and has_no_rate(container, stream):
            clock = Clock(0, fps)
        else:
            clock = Clock(float(stream.time_base or 0), nominal_rate(stream))
        since = _keyframe_at(path, track, start, clock)
        keyframes, losses = [since] if since else [], Losses()
        times: list[float] = []
        first = corrupt = 0
        frames = decode(path, track, since, losses)
        with closing(shelf.stocked(frames, losses) if shelf else frames) as decoded:
            for number, frame in decoded:
                if (time := clock.read(frame)) >= end:
                    break
                _note_keyframe(keyframes, number, frame)
                if time < start:
                    first, losses.packets = number + 1, 0
                    continue
                times.append(time)
                corrupt += frame.is_corrupt
                check_length(time - start, len(times))
                check_size(frame.width, frame.height)
                watch(frame)
        open_end = clock.end < end and declared_seconds(container, stream) is None
        if clock.end < end:
            check_complete(path, container, stream, clock.end, losses.broke_off)
    if not clock.steady:  # timestamps cannot be trusted to find a frame again
        keyframes = [since] if since else []
    return Scan(
        replace(track, keyframes=tuple(keyframes)),
        np.arange(first, first + len(times), dtype=np.int32),
        clock.unrounded(np.array(times)) + lead,
        corrupt + losses.packets,
        clock.end + lead,
        open_end,
    )


def _keyframe_at(path: str, track: Track, start: float, clock: Clock) -> Keyframe | None:
    """Where to begin decoding. Since that skips the first frame, the clock is told of it here."""
    if start < _SEEK_FROM_S or not clock.tick:
        return None
    with closing(decode(path, track)) as frames:
        clock.origin = next((frame.best_effort_timestamp for _, frame in frames), None)
    if clock.origin is None:
        return None
    return keyframe_before(path, track, clock.origin + start / clock.tick)


def _note_keyframe(keyframes: list[Keyframe], number: int, frame: av.VideoFrame) -> None:
    due = not keyframes or number - keyframes[-1].number >= _KEYFRAME_SPACING
    if due and frame.key_frame and frame.best_effort_timestamp is not None:
        keyframes.append(Keyframe(number, frame.best_effort_timestamp))
