"""A recording again, with its behaviours, their evidence and a moving timeline."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL.ImageColor import getrgb

from wildact.core.evidence import Heat
from wildact.report.content import clock
from wildact.report.drawing import INK, PALETTE, UNLABELLED, Colour, draw_box, draw_caption
from wildact.report.heat_map import HeatMap
from wildact.timeline.timeline import Timeline
from wildact.video.footage import Footage
from wildact.video.frames import read_frames
from wildact.video.viewport import viewport
from wildact.video.writing import write_video

_SMALLEST_PIXELS, _LARGEST_PIXELS = 640 * 400, 1920 * 1080
_SHOWN_S = 40
_MOST_LANES = 12
_EMPTY: Colour = (44, 50, 58)


def write_annotated_chunk(
    path: Path,
    chunk: Footage,
    timeline: Timeline,
    boxes: Mapping[int, Sequence[tuple[int, NDArray]]],
    heat: Heat,
) -> None:
    """`boxes` has each frame's, with their behaviours.

    Every chunk of a recording gets the same size.
    """
    area = np.clip(chunk.extent.width * chunk.extent.height, _SMALLEST_PIXELS, _LARGEST_PIXELS)
    view = viewport(chunk.extent, int(area))
    strip = _Strip(timeline, view.width, max(view.height // 30, 14))
    glow = HeatMap(heat, chunk, view)

    def pictures() -> Iterator[NDArray[np.uint8]]:
        frames = read_frames(chunk, view, colour=True)
        for frame, time, step in zip(
            frames, chunk.shown, timeline.steps_at(chunk.shown), strict=True
        ):
            picture, present = frame.left.copy(), np.flatnonzero(timeline.present[step]).tolist()
            glow(picture, frame.index)
            for behaviour, box in boxes.get(frame.index, ()):
                draw_box(picture, view.boxes_from_source(box), _colour(behaviour))
            words = [
                f"{timeline.classes[n]} {min(timeline.probabilities[step, n], 0.99):.0%}"
                for n in present
            ]
            words += ["unfamiliar"] * bool(timeline.mostly_unfamiliar(time, time))
            draw_caption(picture, "  ".join([clock(int(time)), *words]), UNLABELLED)
            yield np.vstack([picture, strip.at(time)])

    times = chunk.shown - chunk.shown[0]
    write_video(
        path, pictures(), 1 / np.median(np.diff(times)) if len(times) > 1 else 1, times=times
    )


def _colour(behaviour: int) -> Colour:
    """The page's, lightened to stand out on video."""
    red, green, blue, *_ = (
        64 + 3 * part // 4 for part in getrgb(PALETTE[behaviour % len(PALETTE)])
    )
    return red, green, blue


class _Strip:
    """A lane for each behaviour that occurs, which slides past a line in the middle."""

    def __init__(self, timeline: Timeline, width: int, height: int) -> None:
        steps = timeline.present.sum(axis=0)
        commonest = np.argsort(-steps, kind="stable")[:_MOST_LANES]
        self._lanes = np.sort(commonest[steps[commonest] > 0])
        self._timeline, self._height = timeline, height
        self._offsets = (np.arange(width) / width - 0.5) * _SHOWN_S
        self._colours = np.array(list(map(_colour, self._lanes)), np.uint8)
        names = np.zeros((len(self._lanes) * height, width, 3), np.uint8)
        for row, lane in enumerate(self._lanes):
            origin = (4, row * height + height * 3 // 4)
            font = cv2.FontFace("sans")
            cv2.putText(names, timeline.classes[lane], origin, UNLABELLED, font, height * 3 // 4)
        self._names = names

    def at(self, time: float) -> NDArray[np.uint8]:
        times, timeline = time + self._offsets, self._timeline
        steps = timeline.steps_at(times)
        recorded = (timeline.shown[steps, 0] <= times) & (times < timeline.shown[steps, 1])
        present = timeline.present[steps][:, self._lanes].T & recorded
        plain = np.where(recorded[:, None], _EMPTY, INK).astype(np.uint8)
        strip = np.where(present[..., None], self._colours.reshape(-1, 1, 3), plain)
        strip = strip.repeat(self._height, axis=0)
        strip[:: self._height], strip[:, len(times) // 2] = INK, UNLABELLED
        return np.maximum(strip, self._names)
