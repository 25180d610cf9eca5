"""A report's tables, charts and pictures as files, for use in a paper."""

import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

import pyarrow as pa

from wildact.report.content import Cell, Chart, Gallery, Group, Number, Part, Table
from wildact.storage.atomic import atomic
from wildact.storage.spreadsheet import write_csv

_LONGEST_NAME = 80


class Files:
    """Empties `folder`, then fills it. Names come from class names too, so they are made safe."""

    def __init__(self, folder: Path, parts: Iterable[Part]) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        self._folder = folder
        self._stems: dict[str, str] = {}
        self._write_all(parts)

    def location(self, name: str, suffix: str) -> str:
        """The file's path from the page."""
        return f"{self._folder.name}/{self._path(name, suffix).name}"

    def _path(self, name: str, suffix: str) -> Path:
        if name not in self._stems:
            stem = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:_LONGEST_NAME].strip("-")
            taken = stem in self._stems.values()
            self._stems[name] = f"{stem}.{len(self._stems)}" if taken else stem
        return self._folder / f"{self._stems[name]}.{suffix}"

    def _write_all(self, parts: Iterable[Part]) -> None:
        for part in parts:
            match part:
                case Table():
                    write_csv(self._path(part.name, "csv"), _as_columns(part))
                case Chart():
                    self._write(part.name, "svg", part.svg)
                    self._write(part.name, "png", part.png)
                case Gallery():
                    for picture in part.pictures:
                        self._write(picture.name, "webp", picture.webp)
                case Group():
                    self._write_all(part.parts)

    def _write(self, name: str, suffix: str, content: bytes) -> None:
        with atomic(self._path(name, suffix)) as partial:
            partial.write_bytes(content)


def _as_columns(table: Table) -> pa.Table:
    """An interval becomes two more columns."""
    names, columns = [], []
    for place, heading in enumerate(table.header):
        cells = [row[place] for row in table.rows]
        heading = heading.replace("\n", " ")
        names.append(heading)
        texts = (cell and str(cell) for cell in cells)
        columns.append(
            _field(cells, "value") if table.numeric(place) else pa.array(texts, pa.string())
        )
        if any(isinstance(cell, Number) and cell.low is not None for cell in cells):
            names += [f"{heading} low", f"{heading} high"]
            columns += [_field(cells, "low"), _field(cells, "high")]
    return pa.table(columns, names)


def _field(cells: Sequence[Cell], name: str) -> pa.Array:
    values = [getattr(cell, name, None) for cell in cells]
    return pa.array([None if value is None else round(value, 5) for value in values], pa.float64())
