"""Write the rendered demo set: videos, a sheet of clips, and a sheet of true boxes."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from wildact.demo.film import Film
from wildact.demo.script import BOXES, LAYOUT, SHEET, Shot, takes
from wildact.storage.spreadsheet import write_csv
from wildact.video.writing import write_video

_CRF = 16  # coarser compression blurs the texture that stereo matching needs


def write_shot(path: Path, shot: Shot) -> None:
    """One video, with the two views side by side."""
    film = Film(shot)
    write_video(path, (np.hstack(film.views(n)) for n in range(shot.frames)), shot.fps, _CRF)


def write_demo(folder: Path, seed: int = 0) -> None:
    """The sheet of clips comes last, so where it exists the set is complete."""
    clips, boxes = [], []
    for take in takes(seed):
        write_shot(folder / take.file, take.shot)
        clips.append(
            {
                "clip": take.id,
                "video": take.file,
                "layout": LAYOUT,
                "label": take.label,
                "split": take.split,
                "group": take.group,
            }
        )
        film = Film(take.shot)
        for frame in range(take.shot.frames):
            box = dict(zip(("x", "y", "width", "height"), film.box(frame), strict=True))
            boxes.append({"clip": take.id, "frame": frame, **box})
    write_csv(folder / BOXES, pa.Table.from_pylist(boxes))
    write_csv(folder / SHEET, pa.Table.from_pylist(clips))
