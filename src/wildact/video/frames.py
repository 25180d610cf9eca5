"""Streams the frames of an inspected clip, at the size and rate that a stage works at."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.errors import ClipRejected
from wildact.dataset.media import is_frames
from wildact.video.decoding import Losses, decode
from wildact.video.faults import blaming
from wildact.video.footage import Footage
from wildact.video.interlacing import deinterlaced
from wildact.video.pictures import Renderer
from wildact.video.pose_only import stick_figures
from wildact.video.sampling import at_rate, grid
from wildact.video.shelves import MOST_BYTES, Shelf, reduced_size, reduction, shelf_of
from wildact.video.stills import Stills
from wildact.video.viewport import Viewport
from wildact.video.views import Track, View, Window, by_track

_WORTH_A_SEEK = 48  # frames
_WORTH_KEEPING = 32  # frames for each one that is read
_NO_BLEND = 0.02  # so near to a frame, that frame alone is used
_CHANGED = "has changed since it was checked: run again"


@dataclass(frozen=True)
class Frame:
    """`index` is the file's decoded number. Views are (H, W) grey or (H, W, 3) RGB."""

    index: int
    time: float
    left: NDArray[np.uint8]
    right: NDArray[np.uint8] | None = None


def read_frames(
    footage: Footage,
    viewport: Viewport,
    *,
    fps: float | None = None,
    even: bool = False,
    only: Sequence[int] | NDArray | None = None,
    colour: bool = False,
    stereo: bool = False,
) -> Iterator[Frame]:
    """Every frame of the clip in order, or some of them.

    `fps` gives the frames nearest to a grid of that rate, none twice, so a slower source gives all
    that it has. With `even` the rate is exact: a moment between two frames blends them, and takes
    the nearer one's `index`. `only` gives those frame numbers, each once.
    `right` is filled if `stereo` is asked for and the clip has two views.
    """
    if only is not None:
        positions = np.flatnonzero(np.isin(footage.frames, only))
    elif fps is None:
        positions = np.arange(len(footage.frames))
    elif even:
        return _read_evenly(footage, viewport, fps, colour, stereo)
    else:
        positions = at_rate(footage.times, fps)
    return _read(footage, viewport, positions, colour, stereo)


def renderer(footage: Footage, views: Sequence[View], viewport: Viewport, colour: bool) -> Renderer:
    extent, width, height = viewport.extent, footage.width, footage.height
    crop = Window(extent.x / width, extent.y / height, extent.width / width, extent.height / height)
    return Renderer(views, (viewport.width, viewport.height), crop, colour)


def _read(
    footage: Footage, viewport: Viewport, positions: NDArray, colour: bool, stereo: bool
) -> Iterator[Frame]:
    tracks = by_track(footage.source, footage.left, footage.right if stereo else None)
    streams = [
        _rendered(footage, path, views, numbers, positions, viewport, colour)
        if footage.pictured
        else ([picture] for picture in stick_figures(path, numbers[positions], viewport, colour))
        for (path, views), numbers in zip(
            tracks, (footage.frames, footage.right_frames), strict=False
        )
    ]
    for position, *rendered in zip(positions, *streams, strict=True):
        pictures = [picture for views in rendered for picture in views]
        yield Frame(int(footage.frames[position]), float(footage.times[position]), *pictures)


def _read_evenly(
    footage: Footage, viewport: Viewport, fps: float, colour: bool, stereo: bool
) -> Iterator[Frame]:
    moments = grid(footage.times, fps)
    places = np.interp(moments, footage.times, np.arange(len(footage.times)))
    befores = np.floor(places + _NO_BLEND).astype(int)
    afters = np.ceil(places - _NO_BLEND).astype(int)
    positions = np.union1d(befores, afters)
    frames = zip(positions, _read(footage, viewport, positions, colour, stereo), strict=True)
    held: dict[int, Frame] = {}
    for moment, place, before, after in zip(moments, places, befores, afters, strict=True):
        held = {position: frame for position, frame in held.items() if position >= before}
        while after not in held:
            held.update([next(frames)])
        yield _blend(held[before], held[after], float(place - before), float(moment))


def _blend(first: Frame, second: Frame, weight: float, time: float) -> Frame:
    pictures: list[NDArray] = [
        cv2.addWeighted(a, 1 - weight, b, weight, 0)
        for a, b in ((first.left, second.left), (first.right, second.right))
        if a is not None and b is not None
    ]
    return Frame(first.index if weight <= 0.5 else second.index, time, *pictures)


def _rendered(
    footage: Footage,
    path: str,
    views: Sequence[View],
    numbers: NDArray,
    positions: NDArray,
    viewport: Viewport,
    colour: bool,
) -> Iterator[list[NDArray[np.uint8]]]:
    """`numbers` are all of the footage's frames in that file."""
    render, wanted = renderer(footage, views, viewport, colour), numbers[positions]
    with blaming(path):
        if is_frames(path):
            stills = Stills(path)
            if wanted.max(initial=0) >= stills.count:
                raise ClipRejected(_CHANGED)
            yield from map(render, stills.pictures(wanted))
            return
        factor = reduction(footage.width, footage.height)
        factor = factor if min(viewport.scale) >= factor else 1
        size = reduced_size(views[0], footage.width, footage.height) if factor > 1 else None
        track, shelf = views[0].track, shelf_of(path, views[0].track, size)
        # Colour takes half as much again.
        needed = 1.5 * len(numbers) * len(views) * footage.width * footage.height / factor**2
        if (frames := shelf.find(wanted.tolist())) is not None:
            yield from map(render, frames)
        elif needed < MOST_BYTES and len(numbers) <= _WORTH_KEEPING * len(wanted):
            shelf.clear()
            # The next reader may want the frames after this one's last.
            picked = _pick(path, track, np.append(wanted, numbers[-1]), shelf, keep=True)
            yield from map(render, islice(picked, len(wanted)))
            deque(picked, maxlen=0)
        else:
            yield from map(render, _pick(path, track, wanted, shelf, keep=False))


def _pick(
    path: str, track: Track, numbers: NDArray, shelf: Shelf, keep: bool
) -> Iterator[av.VideoFrame]:
    """The frames with these numbers, which never fall. Long stretches between are jumped."""
    starts = [keyframe.number for keyframe in track.keyframes]
    frames, reached = None, -1
    for number in numbers.tolist():
        nearest = bisect_right(starts, number) - 1
        keyframe = track.keyframes[nearest] if nearest >= 0 else None
        if frames is None or (keyframe and keyframe.number > reached + _WORTH_A_SEEK):
            decoded = decode(path, track, keyframe, losses := Losses())
            kept = shelf.stocked(decoded, losses, numbers[0]) if keep else decoded
            frames, reached = deinterlaced(kept), -1
        while reached < number:
            if (numbered := next(frames, None)) is None:
                raise ClipRejected(_CHANGED)
            reached, frame = numbered
        yield shelf.sized(number, frame)
