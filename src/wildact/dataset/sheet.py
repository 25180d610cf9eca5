"""A sheet with one clip in each row."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import cast, get_args

from wildact.core.clip import MAX_SUBJECTS, MIN_SIDE, Clip, Layout, Source, Split
from wildact.dataset import cells
from wildact.dataset.folders import right_of
from wildact.dataset.headings import TIME_COLUMNS, check_time_columns, read_times, with_usual_times
from wildact.dataset.ids import IdMaker
from wildact.dataset.media import as_text, is_pose
from wildact.dataset.table import Row, Sheet, read_table

MAX_ROWS = 200_000
_COMMON_COLUMNS = (
    *("video", "right", "layout", "clip", "label", "split", "group"),
    *("start", "end", "fps", "focal_px", "calibration"),
)
_COLUMNS = (*_COMMON_COLUMNS, "crop", "subjects", "pose", "px_per_cm")
_SYNONYMS = {
    "label": ("class", "action", "behavio"),
    "split": ("subset", "partition", "fold"),
    "group": ("actor", "animal", "individual", "participant", "person", "subject"),
    "fps": ("frame_rate", "framerate"),
}
_LAYOUTS, _SPLITS = get_args(Layout), get_args(Split)
_FPS_RANGE = 0.001, 1_000_000
_FOCAL_RANGE = 20, 1_000_000
_SCALE_RANGE = 0.001, 1_000_000
_CROP = re.compile(r"[\s,;]+".join([r"(\d{1,6}(?:\.\d*)?)"] * 4))
_ADDRESS = re.compile(r"[A-Za-z][\w+.-]+://")


def read_sheet(path: Path, ids: IdMaker, notes: list[str]) -> list[Clip]:
    table = read_table(path, [*_COLUMNS, *TIME_COLUMNS], ["video"], MAX_ROWS, _usual_names)
    check_time_columns(table.header, as_text(path.name))
    rows = list(table.rows)
    cells.check_decimal_marks(rows, ["start", "end", "fps"])
    folder = str(path.parent.resolve())
    own = _own_columns(table)
    clips = [
        replace(_clip(row, table.header, folder, ids), columns=_cells(row, own)) for row in rows
    ]
    notes += _lookalike_columns(table)
    for doubts in (_spaced_labels(rows), _lone_left_views(table, clips)):
        notes += islice(doubts, 1)
    return clips


def _usual_names(header: list[str]) -> list[str]:
    """In a sheet without videos, the pose files stand for them."""
    renamed = {} if "video" in header else {"pose": "video"}
    return with_usual_times([renamed.get(name, name) for name in header])


def _own_columns(table: Sheet) -> dict[str, int]:
    """The place of each, by its name as typed. `group` is of use in statistics too."""
    read = {*_COLUMNS, *TIME_COLUMNS} - {"group"}
    named = enumerate(zip(table.header, table.typed, strict=True))
    return {typed: place for place, (usual, typed) in named if typed and usual not in read}


def _cells(row: Row, places: dict[str, int]) -> dict[str, str]:
    return {name: "".join(row.raw[place : place + 1]).strip() for name, place in places.items()}


def _lookalike_columns(table: Sheet) -> Iterator[str]:
    """Such as `labels` or `animal`, where the sheet lacks the column that may have been meant."""
    unknown = [name for name in table.header if name not in (*_COLUMNS, *TIME_COLUMNS)]
    present = {name.partition("_")[0] if name in TIME_COLUMNS else name for name in table.header}
    for column in (column for column in _COMMON_COLUMNS if column not in present):
        for name in unknown:
            if name.startswith((column, *_SYNONYMS.get(column, ()))):
                yield f"The column `{name}` is not read. If it is meant as `{column}`, rename it."


def _spaced_labels(rows: Sequence[Row]) -> Iterator[str]:
    spellings: dict[str, str] = {}
    for row in rows:
        typed = row.cells.get("label", "")
        if (usual := spellings.setdefault(typed.strip(), typed)) != typed:
            yield (
                f"{row.place}: the label {typed!r} differs from {usual!r} only in spacing, so "
                "they are one class."
            )


def _lone_left_views(table: Sheet, clips: Sequence[Clip]) -> Iterator[str]:
    if clips and "right" not in table.header:
        right = right_of(Path(clips[0].source.video))
        if right and os.path.lexists(right):
            yield f"Only left views are read. To use {as_text(right.name)} too, add `right`."


def _clip(row: Row, header: Sequence[str], folder: str, ids: IdMaker) -> Clip:
    pose = _optional_path(row, "pose", folder)
    if pose and not is_pose(pose):
        cells.fail(row, "`pose` must name a .csv, .h5 or .slp file: rename a column of your own")
    if not (pose or "video" in row.cells):
        cells.fail(row, "`video` is empty: name the file, or delete the row")
    typed = row.cells["pose" if pose and not cells.optional(row, "video") else "video"].strip()
    start, end = read_times(row, header)
    source = Source(
        video=_locate(row, typed, folder),
        right=_optional_path(row, "right", folder),
        layout=cast(Layout | None, cells.choice(row, "layout", _LAYOUTS)),
        start=start,
        end=end,
        fps=cells.number(row, "fps", *_FPS_RANGE),
        crop=_crop(row),
    )
    if is_pose(source.video) and not source.fps:
        cells.fail(row, "a pose file does not hold its frame rate: give `fps`, or the `video`")
    if source.right and source.layout:
        cells.fail(row, "has both `right` and `layout`, which is for two views in one file")
    if source.right == source.video:
        cells.fail(row, "`right` is the same file as `video`: for two views in it, give `layout`")
    video = as_text(posixpath.normpath(typed.replace("\\", "/")))
    return Clip(
        id=cells.name(row, "clip") or ids.make(video, source.start, source.end, source.crop),
        source=source,
        group=cells.name(row, "group") or video,
        label=cells.name(row, "label"),
        split=cast(Split | None, cells.choice(row, "split", _SPLITS)),
        focal_px=cells.number(row, "focal_px", *_FOCAL_RANGE),
        calibration=_optional_path(row, "calibration", folder),
        pose=source.video if is_pose(source.video) else pose,
        subjects=_count(row),
        px_per_cm=cells.number(row, "px_per_cm", *_SCALE_RANGE),
        origin=row.place,
        has_group="group" in row.cells,
    )


def _crop(row: Row) -> tuple[int, int, int, int] | None:
    if (cell := cells.optional(row, "crop")) is None:
        return None
    found = _CROP.fullmatch(cell.strip("()[] "))
    x, y, width, height = (round(float(each)) for each in found.groups()) if found else (0, 0, 0, 0)
    if min(width, height) < MIN_SIDE:
        cells.fail(row, f"`crop` is {cell!r}: give x, y, width and height, such as 0 0 320 240")
    return x, y, width, height


def _count(row: Row) -> int | None:
    count = cells.number(row, "subjects", 1, MAX_SUBJECTS)
    if count and count % 1:
        cells.fail(row, f"`subjects` is {count:g}: give how many there are")
    return None if count is None else int(count)


def _optional_path(row: Row, column: str, folder: str) -> str | None:
    typed = cells.optional(row, column)
    return typed and _locate(row, typed, folder)


def _locate(row: Row, typed: str, folder: str) -> str:
    """The file, even if its path was typed on Windows or its accents were stored by macOS."""
    if _ADDRESS.match(typed):
        cells.fail(row, f"{typed!r} is an address, and only files are read: download it first")
    if "\n" in typed or "\0" in typed:
        cells.fail(row, f"{typed!r} is not a path: check the row's quotation marks")
    path = typed.replace("\\", "/")
    if path.startswith("~/"):
        path = f"{Path.home()}{path[1:]}"
    spellings = [path, typed, *(unicodedata.normalize(form, path) for form in ("NFC", "NFD"))]
    paths = [posixpath.normpath(posixpath.join(folder, each)) for each in dict.fromkeys(spellings)]
    return paths[0] if len(paths) == 1 else next(filter(os.path.exists, paths), paths[0])
