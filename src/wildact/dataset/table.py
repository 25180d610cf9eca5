"""Rows of a CSV, TSV or workbook, found under their header wherever a spreadsheet put it."""

import csv
import io
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import charset_normalizer

from wildact.core.errors import WildactError
from wildact.dataset import workbook
from wildact.dataset.media import as_text

MAX_BYTES = 200_000_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_DELIMITERS = ",;\t|"
_COLUMNS_NAMED = 12
_HEADER_WITHIN = 100  # rows

type Cells = Sequence[str]
type Rename = Callable[[list[str]], list[str]]


class Row(NamedTuple):
    """`place` is for messages, and counts as a spreadsheet does. `cells` are as typed.

    They are those of the known columns that hold something, and `raw` is the whole row.
    """

    place: str
    cells: dict[str, str]
    raw: Cells = ()


class Sheet(NamedTuple):
    """`header` has the columns' usual names, and `typed` their own. `above` it is any title."""

    header: list[str]
    rows: Iterator[Row]
    typed: list[str]
    above: list[Cells]


def read_table(
    path: Path,
    columns: Collection[str],
    required: Collection[str],
    max_rows: int,
    rename: Rename = list,
) -> Sheet:
    """The rows with something in a known column. `rename` gives a header its usual names."""
    candidates, _ = _candidates(path, columns, rename)
    best = max(candidates, key=lambda candidate: candidate.fit(required), default=None)
    if best is None or not set(required) <= set(best.header):
        missing = [column for column in required if best is None or column not in best.header]
        raise WildactError(
            f"{as_text(path.name)} has no column named {', '.join(f'`{c}`' for c in missing)}: "
            f"its header should name some of {', '.join(list(columns)[:_COLUMNS_NAMED])}"
        )
    sheet = best.sheet(as_text(path.name), max_rows)
    return sheet._replace(rows=(row for row in sheet.rows if row.cells))


def read_tables(path: Path, columns: Collection[str], max_rows: int, rename: Rename) -> list[Sheet]:
    """Each worksheet of a workbook, or a text file's one table, whatever its columns."""
    candidates, is_workbook = _candidates(path, columns, rename)
    if not is_workbook:
        candidates = [max(candidates, key=lambda each: (each.fit(()), len(each.header)))]
    return [candidate.sheet(as_text(path.name), max_rows) for candidate in candidates]


def _candidates(
    path: Path, columns: Collection[str], rename: Rename
) -> tuple[list[_Candidate], bool]:
    name = as_text(path.name)
    data = _read_bytes(path, name)
    is_workbook = data.startswith(workbook.MAGIC)
    read = workbook.worksheets if is_workbook else _splittings
    return [_Candidate(iter(rows), columns, rename) for rows in read(data, name)], is_workbook


def _limited(rows: Iterator[Row], most: int, name: str) -> Iterator[Row]:
    yield from islice(rows, most)
    if next(rows, None):
        raise WildactError(f"{name} has more than the limit of {most:,} rows: divide it")


class _Candidate:
    """One worksheet, or one way to split the text, with the row most like a header."""

    def __init__(
        self, rows: Iterator[Cells | csv.Error], columns: Collection[str], rename: Rename
    ) -> None:
        head = list(islice(rows, _HEADER_WITHIN))
        keys = [[] if isinstance(row, csv.Error) else list(map(_key, row)) for row in head] or [[]]
        names = list(map(rename, keys))
        self._columns = set(columns)
        self._above = max(range(len(names)), key=lambda n: len(self._columns & set(names[n])))
        self._below = chain(head[self._above + 1 :], rows)
        self.header, self._as_typed = names[self._above], keys[self._above]
        self._head = [() if isinstance(row, csv.Error) else row for row in head] or [()]

    def sheet(self, name: str, max_rows: int) -> Sheet:
        *above, typed = self._head[: self._above + 1]
        names = [cell.replace("\ufeff", "").strip() for cell in typed]
        return Sheet(self.header, _limited(self._rows(name), max_rows, name), names, above)

    def fit(self, required: Collection[str]) -> tuple[bool, int]:
        return set(required) <= set(self.header), len(self._columns & set(self.header))

    def _rows(self, name: str) -> Iterator[Row]:
        known = [(n, column) for n, column in enumerate(self.header) if column in self._columns]
        for _, column in known:
            if self.header.count(column) > 1:
                typed = {self._as_typed[n]: n for n, other in known if other == column}
                raise WildactError(
                    f"{name}, row {self._above + 1}: two columns are `{column}` "
                    f"({', '.join(typed)}): rename one"
                )
        for number, row in enumerate(self._below, self._above + 2):
            place = f"{name}, row {number}"
            if isinstance(row, csv.Error):
                raise WildactError(f"{place}: cannot be read ({row}): check its quotation marks")
            if "".join(row[len(self.header) :]).strip():
                raise WildactError(
                    f"{place}: has {len(row)} cells under a header of {len(self.header)}: put "
                    "quotation marks around any value that holds the separator"
                )
            cells = {column: row[n] for n, column in known if n < len(row) and row[n].strip()}
            # Sheets that were pasted together repeat their header.
            filled = [n for n, column in known if column in cells] or range(len(row))
            if any(row[n].strip() and _key(row[n]) != self._as_typed[n] for n in filled):
                yield Row(place, cells, row)


def _key(cell: str) -> str:
    return "_".join(cell.replace("\ufeff", "").lower().replace("-", " ").split())


def _read_bytes(path: Path, name: str) -> bytes:
    try:
        if not path.is_file():
            raise WildactError(f"there is no file {as_text(str(path))}")
        if not path.stat().st_size:
            raise WildactError(f"{name} is empty")
        if path.stat().st_size > MAX_BYTES:
            raise WildactError(f"{name} is above the limit of {MAX_BYTES // 10**6} MB for a sheet")
        return path.read_bytes()
    except OSError as error:
        raise WildactError(f"{name} cannot be read: {error.strerror}") from None


def _splittings(data: bytes, name: str) -> Iterable[Iterator[Cells | csv.Error]]:
    match = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise WildactError(f"{name} is not a sheet, or is damaged: save it as CSV UTF-8 or xlsx")
    return [_split(text, delimiter) for delimiter in _DELIMITERS]


def _split(text: str, delimiter: str) -> Iterator[Cells | csv.Error]:
    """Errors are handed on, since one in a title, or under a wrong delimiter, does no harm."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        try:
            yield from reader
            return
        except csv.Error as error:
            yield error
