"""Make the README's picture from a finished demo run.

python benchmarks/readme_picture.py results docs/images/demo.webp

Above are one clip's estimated depth and 3D motion; below, the three surest predictions of
different classes, with their evidence.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from numpy.typing import NDArray
from PIL import Image

from wildact.core.clip import Source
from wildact.demo.script import LAYOUT, takes
from wildact.evaluation.overlap import boxes_by_clip
from wildact.geometry.scene_flow.store import read_scene_flow
from wildact.report.drawing import draw_box, draw_caption, verdict_colour
from wildact.report.field_drawing import draw_field
from wildact.video.footage import read_footage
from wildact.video.frames import Frame, read_frames
from wildact.video.viewport import Viewport, viewport

EXPERIMENT = "recommended"
STEREO_CLIP = "eva_stand_up"
FIRST_FRAME = 8
PIXELS = 400 * 225
WHITE = (255, 255, 255)


def frames_of(results: Path, clip: str) -> tuple[Iterator[Frame], Viewport]:
    file = next(take.file for take in takes() if take.id == clip)
    source = Source(str((results / "demo" / file).resolve()), layout=LAYOUT)
    footage = read_footage(results / "clips" / clip / "footage.parquet", source)
    view = viewport(footage.extent, PIXELS)
    return read_frames(footage, view, colour=True), view


def stereo_row(results: Path) -> Iterator[list[NDArray]]:
    frames, view = frames_of(results, STEREO_CLIP)
    fields = read_scene_flow(results / "clips" / STEREO_CLIP / "scene_flow.parquet")
    for field, frame in zip(fields, frames, strict=False):
        row = [frame.left, *draw_field(field, frame.left, view)]
        for picture, title in zip(row, ("left view", "depth", "3D motion"), strict=True):
            draw_caption(picture, title, WHITE)
        yield row


def evidence_pictures(results: Path, row: dict) -> Iterator[NDArray]:
    evidence = pq.read_table(results / "experiments" / EXPERIMENT / "evidence.parquet")
    numbers, boxes = boxes_by_clip(evidence)[row["clip"]]
    colour = verdict_colour(row["label"], row["predicted"])
    frames, view = frames_of(results, row["clip"])
    for frame in frames:
        for box in view.boxes_from_source(boxes[numbers == frame.index]):
            draw_box(frame.left, box, colour)
        draw_caption(frame.left, f"{row['predicted']} {row['probability']:.0%}", colour)
        yield frame.left


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("picture", type=Path)
    args = parser.parse_args()
    predictions = pq.read_table(args.results / "experiments" / EXPERIMENT / "predictions.parquet")
    surest: dict[str, dict] = {}
    for row in predictions.sort_by([("probability", "descending")]).to_pylist():
        surest.setdefault(row["predicted"], row)
    evidence = [evidence_pictures(args.results, row) for row in list(surest.values())[:3]]
    sheets = []
    for above, *below in zip(stereo_row(args.results), *evidence, strict=False):
        rows = [
            np.hstack(
                [np.pad(tile, ((2, 2), (2, 2), (0, 0)), constant_values=255) for tile in tiles]
            )
            for tiles in (above, below)
        ]
        sheets.append(Image.fromarray(np.vstack(rows)[2:-2, 2:-2]))
    # The loop starts in mid-action, since some viewers show its first frame alone.
    first, *rest = sheets[FIRST_FRAME:] + sheets[:FIRST_FRAME]
    first.save(args.picture, save_all=True, append_images=rest, duration=110, quality=60)


if __name__ == "__main__":
    main()
