"""Keeps the decoded frames of the clip or chunk in hand, so that a job's tasks decode it once.

A large picture is kept reduced. Whatever is small enough is always made from that reduction, kept
or not, so no result depends on what is kept.
"""

import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import islice

import av
from av.video.reformatter import Interpolation, VideoReformatter

from wildact.dataset.signature import file_state
from wildact.video.decoding import Losses, decode
from wildact.video.interlacing import Numbered
from wildact.video.pictures import reformat
from wildact.video.views import Keyframe, Track, View

type Size = tuple[int, int]

# In all. It holds a chunk of a minute of 1080p, reduced, at 30 frames a second.
MOST_BYTES = 400_000_000
# A stereo clip may have two tracks, and a large one is read both whole and reduced.
_MOST_SHELVES = 3
_REDUCED_PIXELS, _LEAST_FACTOR = 2**17, 3


def reduction(width: int, height: int) -> int:
    """By how much a view of that size is reduced: 4 for 1080p, and 1 for a small one."""
    factor = math.ceil(math.sqrt(width * height / _REDUCED_PIXELS))
    return factor if factor >= _LEAST_FACTOR else 1


def reduced_size(view: View, width: int, height: int) -> Size | None:
    """Of the track's stored pictures, for a view that is shown at that size."""
    if (factor := reduction(width, height)) == 1:
        return None
    across, down = (
        round(math.ceil(side / factor) / share)
        for side, share in ((width, view.part.width), (height, view.part.height))
    )
    return (down, across) if view.orientation.transpose else (across, down)


class Shelf:
    """Frames of one track by number, at `size` or else whole."""

    def __init__(self, size: Size | None) -> None:
        self._size, self._reformatter = size, VideoReformatter()
        self.clear()

    def clear(self) -> None:
        self._frames: dict[int, av.VideoFrame] = {}
        self.bytes, self._full = 0, False

    def find(self, numbers: Iterable[int]) -> list[av.VideoFrame] | None:
        """None unless it has them all."""
        try:
            return [self._frames[number] for number in numbers]
        except KeyError:
            return None

    def stocked(
        self, decoded: Generator[Numbered], losses: Losses, first: int = 0
    ) -> Generator[Numbered]:
        """The same frames, kept from `first` on. `losses` are those of their decoding."""
        try:
            with closing(decoded):
                for number, frame in decoded:
                    if number >= first:
                        self._put(number, frame)
                    yield number, frame
        finally:
            # What was lost for lack of memory must not stay lost.
            if losses != Losses():
                self.clear()

    def _put(self, number: int, frame: av.VideoFrame) -> None:
        # What deinterlacing makes of a frame depends on where it began.
        if self._full or frame.interlaced_frame or number in self._frames:
            return
        frame = self._frames[number] = self.sized(number, frame)
        self.bytes += sum(plane.buffer_size for plane in frame.planes)
        if self.bytes > MOST_BYTES:
            self.clear()
            self._full = True
        elif sum(each.bytes for each in _shelves.values()) > MOST_BYTES:
            for other in set(_shelves.values()) - {self}:
                other.clear()

    def sized(self, number: int, frame: av.VideoFrame) -> av.VideoFrame:
        """As it is kept."""
        if number in self._frames or not self._size:
            return self._frames.get(number, frame)
        width, height = self._size
        return reformat(
            self._reformatter, frame, width=width, height=height, interpolation=Interpolation.AREA
        )


_shelves: dict[tuple, Shelf] = {}


def frames_of(
    path: str, track: Track, since: Keyframe | None, steps: range
) -> Iterator[av.VideoFrame]:
    """The whole frames that lie so many steps after a keyframe, as far as the file has them."""
    first = since.number if since else 0
    if kept := shelf_of(path, track).find(first + step for step in steps):
        yield from kept
        return
    with closing(decode(path, track, since)) as frames:
        yield from (frame for _, frame in islice(frames, steps.start, steps[-1] + 1, steps.step))


def shelf_of(path: str, track: Track, size: Size | None = None) -> Shelf:
    key = path, file_state(path), track.stream, track.view_id, size
    _shelves[key] = _shelves.pop(key) if key in _shelves else Shelf(size)
    if len(_shelves) > _MOST_SHELVES:
        del _shelves[next(iter(_shelves))]
    return _shelves[key]
