"""Turns a decoded frame of any pixel format into upright 8-bit views of a chosen size."""

from collections.abc import Sequence
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter
from numpy.typing import NDArray

from wildact.core.errors import ClipRejected
from wildact.video.faults import raise_if_machine_fault
from wildact.video.tone import HLG, PQ, tone_map
from wildact.video.views import WHOLE, Orientation, View, Window

# FFmpeg's codes for the colour matrices that it converts. Cameras do write reserved ones.
_CONVERTIBLE_MATRICES = {0, 1, 2, 4, 5, 6, 7, 9}


class Renderer:
    """Renders `crop` of each view, all from one track, at `size` (width, height)."""

    def __init__(
        self,
        views: Sequence[View],
        size: tuple[int, int],
        crop: Window = WHOLE,
        colour: bool = False,
    ) -> None:
        self._orientation = views[0].orientation
        self._parts = [_as_stored(crop.within(view.part), view.orientation) for view in views]
        self._size = size[::-1] if self._orientation.transpose else size
        self._levels = views[0].track.levels
        self._formats = ("rgb24", "rgb48le") if colour else ("gray", "gray16le")
        self._reformatter = VideoReformatter()

    def __call__(self, frame: av.VideoFrame) -> list[NDArray[np.uint8]]:
        """One (H, W) grey or (H, W, 3) RGB array for each view."""
        hdr = frame.color_trc in (PQ, HLG)
        pixels = self._convert(frame, self._formats[hdr or self._levels is not None])
        views = [_resize(_cut(pixels, part), self._size) for part in self._parts]
        if hdr:
            views = [tone_map(view, frame.color_trc) for view in views]
        elif self._levels:
            views = list(map(self._levels.apply, views))
        return [_upright(view, self._orientation) for view in views]

    def _convert(self, frame: av.VideoFrame, format: str) -> NDArray:
        options = {"dst_color_range": ColorRange.JPEG, "interpolation": Interpolation.BILINEAR}
        return reformat(self._reformatter, frame, format=format, **options).to_ndarray()


def reformat(reformatter: VideoReformatter, frame: av.VideoFrame, **options: Any) -> av.VideoFrame:
    if frame.colorspace not in _CONVERTIBLE_MATRICES:
        options["src_colorspace"] = Colorspace.ITU601
    try:
        return reformatter.reformat(frame, threads=1, **options)
    except av.FFmpegError as error:
        raise_if_machine_fault(error)
        raise ClipRejected(
            f"has pixels of a kind ({frame.format.name}) that cannot be converted"
        ) from None


def _as_stored(part: Window, orientation: Orientation) -> Window:
    x, y, width, height = part
    x = 1 - x - width if orientation.flip_x else x
    y = 1 - y - height if orientation.flip_y else y
    return Window(y, x, height, width) if orientation.transpose else Window(x, y, width, height)


def _cut(pixels: NDArray, part: Window) -> NDArray:
    return pixels[
        _span(part.y, part.height, len(pixels)), _span(part.x, part.width, pixels.shape[1])
    ]


def _span(start: float, share: float, length: int) -> slice:
    count = max(int(share * length + 0.499), 1)  # the halves of an odd length stay equal
    first = min(int(start * length + 0.501), length - count)
    return slice(first, first + count)


def _resize(pixels: NDArray, size: tuple[int, int]) -> NDArray:
    width, height = size
    # Exact halving is several times as fast as averaging over any other area.
    while _can_halve(pixels.shape[1], width) and _can_halve(len(pixels), height):
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    smaller = min(pixels.shape[1], width), min(len(pixels), height)
    if smaller != pixels.shape[1::-1]:
        pixels = cv2.resize(pixels, smaller, interpolation=cv2.INTER_AREA)
    if smaller != size:
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC)
    return pixels


def _can_halve(length: int, goal: int) -> bool:
    return length % 2 == 0 and length >= 4 * goal


def _upright(pixels: NDArray, orientation: Orientation) -> NDArray[np.uint8]:
    if orientation.transpose:
        pixels = pixels.swapaxes(0, 1)
    # A copy, because an unconverted frame's memory is still the decoder's reference picture.
    return pixels[:: -1 if orientation.flip_y else 1, :: -1 if orientation.flip_x else 1].copy()
