"""A clip again, with its label and evidence drawn in."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wildact.core.evidence import Heat
from wildact.evaluation.overlap import Boxes
from wildact.report.drawing import draw_box, draw_caption, verdict_colour
from wildact.report.heat_map import HeatMap
from wildact.video.footage import Footage
from wildact.video.frames import read_frames
from wildact.video.viewport import viewport
from wildact.video.writing import write_video

_LARGEST_PIXELS = 1920 * 1080


def write_annotated(
    path: Path, footage: Footage, row: dict, evidence: Boxes | None, heat: Heat
) -> None:
    """`row` is the clip's, in the table of predictions."""
    view = viewport(footage.extent, _LARGEST_PIXELS, enlarge=False)
    frames, found = evidence or (np.empty(0), np.empty((0, 4)))
    boxes = dict(zip(frames.tolist(), view.boxes_from_source(found), strict=True))
    colour = verdict_colour(row["label"], row["predicted"])
    caption = f"{row['predicted']} {row['probability']:.0%}" + ", unfamiliar" * bool(
        row["unfamiliar"]
    )
    glow = HeatMap(heat, footage, view)

    def pictures() -> Iterator[NDArray[np.uint8]]:
        for frame in read_frames(footage, view, colour=True):
            picture = frame.left.copy()
            glow(picture, frame.index)
            if frame.index in boxes:
                draw_box(picture, boxes[frame.index], colour)
            draw_caption(picture, caption, colour)
            yield picture

    seconds = float(footage.times[-1])
    write_video(path, pictures(), (len(footage.times) - 1) / seconds if seconds else 1)
