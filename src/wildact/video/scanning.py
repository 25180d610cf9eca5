"""One pass over a track: which frames the clip has, when they are, and whether they are sound."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace

import av
import numpy as np
from numpy.typing import NDArray

from wildact.dataset.clip import Source
from wildact.dataset.media import is_frames
from wildact.errors import ClipRejected
from wildact.video.completeness import check_complete, declared_seconds
from wildact.video.container import nominal_rate, open_container
from wildact.video.decoding import Losses, decode, stream_of
from wildact.video.limits import check_length, check_size
from wildact.video.seeking import keyframe_before
from wildact.video.stills import Stills
from wildact.video.views import Keyframe, Track

Watcher = Callable[[av.VideoFrame], None]

_ROUNDING_S = 0.0011  # Matroska keeps times in milliseconds
_LONGEST_GAP_S = 60  # a longer step between frames is a break in the clock
_SEEK_FROM_S = 2
_KEYFRAME_SPACING = 32
_MOST_DAMAGED = 1 / 3


@dataclass(frozen=True)
class Scan:
    """`times` are seconds on the file's own clock, and `track` has gained its keyframes."""

    track: Track
    frames: NDArray[np.int32]
    times: NDArray[np.float64]
    damaged: int


def scan(path: str, track: Track, source: Source, folder_fps: float, watch: Watcher) -> Scan:
    """Decode the frames from `source.start` to before `source.end`, showing each to `watch`."""
    start = (source.start or 0) - _ROUNDING_S
    end = math.inf if source.end is None else source.end - _ROUNDING_S
    if is_frames(path):
        found = _scan_stills(path, source.fps or folder_fps, source, watch)
    else:
        found = _scan_video(path, track, start, end, watch)
    if not len(found.frames):
        raise ClipRejected("has no frame between `start` and `end`")
    if found.damaged > max(_MOST_DAMAGED * len(found.frames), 2):
        raise ClipRejected(f"is damaged: {found.damaged} frames cannot be decoded properly")
    return found


def _scan_stills(path: str, fps: float, source: Source, watch: Watcher) -> Scan:
    stills = Stills(path)
    frames = np.arange(len(stills.files), dtype=np.int32)
    times = (frames + 0.01) / fps
    frames = frames[(times >= (source.start or 0)) & (times < (source.end or math.inf))]
    check_length(len(frames) / fps, len(frames))
    for picture in stills.pictures(frames):
        watch(picture)
    return Scan(Track(), frames, frames / fps, stills.damaged)


class _Clock:
    """Seconds since the first frame, always rising, whatever the timestamps do."""

    def __init__(self, origin: int | None, tick: float, rate: float) -> None:
        self._origin, self._tick, self._step = origin, tick, 1 / rate
        self._offset = 0.0
        self._time: float | None = None
        self.end = 0.0
        self.steady = origin is not None  # so far, timestamps alone identify frames

    def read(self, frame: av.VideoFrame) -> float:
        stamp, previous = frame.best_effort_timestamp, self._time
        time = 0.0 if previous is None else previous + self._step
        if stamp is None or self._origin is None:
            self.steady = False
        else:
            stated = (stamp - self._origin) * self._tick + self._offset
            if previous is None or 0 < stated - previous <= _LONGEST_GAP_S + self._step:
                time = stated
            else:
                self.steady = False
                if abs(stated - previous) > 1:  # recordings joined, each with its own clock
                    self._offset += time - stated
        self._time = time
        self.end = time + max((frame.duration or 0) * self._tick, self._step)
        return time


def _scan_video(path: str, track: Track, start: float, end: float, watch: Watcher) -> Scan:
    with open_container(path) as container:
        stream = stream_of(container, track)
        check_length(min(declared_seconds(container, stream) or 0, end) - start)
        tick, rate = float(stream.time_base or 0), nominal_rate(stream)
        origin, since = None, None
        if start > _SEEK_FROM_S and tick and (origin := _first_stamp(path, track)) is not None:
            since = keyframe_before(path, track, origin + start / tick)
        losses, clock = Losses(), None
        times: list[float] = []
        keyframes: list[Keyframe] = []
        first = corrupt = 0
        with closing(decode(path, track, since, losses)) as decoded:
            for number, frame in decoded:
                clock = clock or _Clock(
                    origin if number else frame.best_effort_timestamp, tick, rate
                )
                time = clock.read(frame)
                if time >= end:
                    break
                if frame.key_frame and clock.steady:
                    _keep_keyframe(keyframes, number, frame, before_clip=not times)
                if time < start:
                    first, losses.packets = number + 1, 0
                    continue
                times.append(time)
                corrupt += frame.is_corrupt
                check_length(time - start, len(times))
                check_size(frame.width, frame.height)
                watch(frame)
            else:
                if (reached := clock.end if clock else 0) < end:
                    check_complete(path, container, stream, reached, losses.broke_off)
    steady = clock is not None and (clock.steady or since is not None)
    return Scan(
        replace(track, keyframes=tuple(keyframes) if steady else ()),
        np.arange(first, first + len(times), dtype=np.int32),
        _regular(np.array(times), rate),
        corrupt + losses.packets,
    )


def _first_stamp(path: str, track: Track) -> int | None:
    with closing(decode(path, track)) as frames:
        return next((frame.best_effort_timestamp for _, frame in frames), None)


def _keep_keyframe(
    keyframes: list[Keyframe], number: int, frame: av.VideoFrame, before_clip: bool
) -> None:
    if before_clip:
        keyframes.clear()
    if not keyframes or number - keyframes[-1].number >= _KEYFRAME_SPACING:
        keyframes.append(Keyframe(number, frame.best_effort_timestamp or 0))


def _regular(times: NDArray[np.float64], rate: float) -> NDArray[np.float64]:
    """Undo a container's rounding, so that it cannot change which frames are chosen."""
    regular = times[:1] + np.arange(len(times)) / rate
    return regular if np.allclose(times, regular, rtol=0, atol=_ROUNDING_S) else times
