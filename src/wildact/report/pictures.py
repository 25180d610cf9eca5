"""Small WebP pictures of clips."""

import io
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from wildact.core.errors import ClipRejected
from wildact.core.evidence import Heat
from wildact.evaluation.overlap import Boxes
from wildact.report.drawing import Colour, draw_box
from wildact.report.findings import ClipFiles
from wildact.report.heat_map import HeatMap
from wildact.video.footage import Footage, read_footage
from wildact.video.frames import read_frames
from wildact.video.sampling import at_rate
from wildact.video.viewport import Viewport, viewport

_MOVING_PIXELS, _STILL_PIXELS = 288 * 180, 480 * 300
_FPS, _MOST_FRAMES = 8, 16
# With the number of pictures, this bounds the size of the page.
MOST_BYTES = 120_000
_QUALITY = 62


def footage_of(files: ClipFiles) -> Footage:
    if files.footage is None:
        raise ClipRejected("was not read")
    return read_footage(files.footage, files.clip.source)


def moving_picture(
    footage: Footage, evidence: Boxes | None, heat: Heat, colour: Colour, room: float
) -> bytes:
    """Up to two seconds from the middle of the evidence, or of the clip if there is none.

    `room`, up to 1, is the share of the usual bytes that it may take.
    """
    frames, boxes = evidence or (footage.frames[:0], np.empty((0, 4)))
    numbers = footage.frames[at_rate(footage.times, _FPS)]
    middle = np.searchsorted(numbers, np.median(frames if len(frames) else numbers))
    first = max(0, min(middle - _MOST_FRAMES // 2, len(numbers) - _MOST_FRAMES))
    view = viewport(footage.extent, round(_MOVING_PIXELS * room**0.5))
    shown = list(
        read_frames(footage, view, only=numbers[first : first + _MOST_FRAMES], colour=True)
    )
    glow = HeatMap(heat, footage, view)
    for frame in shown:
        glow(frame.left, frame.index)
        for box in view.boxes_from_source(boxes[frames == frame.index]):
            draw_box(frame.left, box, colour)
    step = (shown[-1].time - shown[0].time) / max(len(shown) - 1, 1)
    return webp([frame.left for frame in shown], float(np.clip(step, 1 / _FPS, 1)), room)


def still_picture(footage: Footage, number: int) -> tuple[NDArray[np.uint8], Viewport]:
    view = viewport(footage.extent, _STILL_PIXELS)
    return next(read_frames(footage, view, only=[number], colour=True)).left, view


def webp(frames: Sequence[NDArray[np.uint8]], seconds_each: float = 0, room: float = 1) -> bytes:
    """RGB frames as a looping picture. One that is too large loses every other frame."""
    first, *rest = map(Image.fromarray, frames)
    encoded = io.BytesIO()
    duration = round(1000 * seconds_each)
    first.save(
        encoded,
        "webp",
        save_all=True,
        append_images=rest,
        duration=duration,
        quality=_QUALITY,
        method=1,
    )
    if rest and encoded.tell() > room * MOST_BYTES:
        return webp(frames[::2], 2 * seconds_each, room)
    return encoded.getvalue()
