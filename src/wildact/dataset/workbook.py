"""A workbook's cells as the text that was typed into them."""

import datetime
import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import python_calamine

from wildact.core.errors import WildactError

MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Ends a time that may have been typed as minutes and seconds, and stored as hours and minutes.
IN_DOUBT = " (hours or minutes?)"

_DAY = datetime.timedelta(days=1)


def worksheets(data: bytes, name: str) -> Iterator[list[list[str]]]:
    try:
        book = python_calamine.load_workbook(io.BytesIO(data))
        sheets = {
            title: _values(book.get_sheet_by_name(title, load_merged_cells=True))
            for title in book.sheet_names
        }
    except (python_calamine.CalamineError, OSError) as error:
        raise WildactError(
            f"{name} cannot be read as a workbook ({error}): save it again, as xlsx or CSV"
        ) from None
    for title, rows in sheets.items():
        _settle_times(rows, data, title)
        yield [list(map(_text, row)) for row in rows]


def _values(sheet: python_calamine.CalamineSheet) -> list[list[Any]]:
    """A cell that is merged down several rows, as a label often is, holds for each of them."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _settle_times(rows: list[list[Any]], data: bytes, title: str) -> None:
    """Excel stores a typed 1:12 as 72 minutes. Only the cell's format shows how it was typed."""
    times = {
        (down, across): duration
        for down, row in enumerate(rows)
        for across, value in enumerate(row)
        if (duration := _duration(value))
    }
    whole = {place: time for place, time in times.items() if time.total_seconds() % 60 == 0}
    formats = _formats(data, title) if whole else {}
    for (down, across), time in whole.items():
        shown = formats.get((down, across))
        typed = "{}:{:02}".format(*divmod(int(time.total_seconds()) // 60, 60))
        if shown is not None and "s" not in shown.lower():
            rows[down][across] = typed
        # From 24:00 on, Excel adds the seconds itself.
        elif time >= _DAY or (shown is None and len(whole) == len(times)):
            rows[down][across] = typed + IN_DOUBT


def _formats(data: bytes, title: str) -> dict[tuple[int, int], str]:
    """Of the cells that hold a time. There are none for a workbook that is not xlsx."""
    import openpyxl

    with suppress(Exception):
        sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)[title]
        found = (cell for row in sheet.iter_rows() for cell in row if cell.is_date)
        return {(cell.row - 1, cell.column - 1): cell.number_format for cell in found}
    return {}


def _duration(value: object) -> datetime.timedelta | None:
    if isinstance(value, datetime.time):
        return datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    return value if isinstance(value, datetime.timedelta) else None


def _text(value: object) -> str:
    """Excel keeps whole numbers as floats, and makes a time of day of `00:01:30`."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.timedelta):
        return str(value.total_seconds())
    return str(value)
