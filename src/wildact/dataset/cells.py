"""The values in a row's cells, as people and spreadsheets write them."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import NoReturn

from wildact.core.errors import WildactError
from wildact.dataset.table import Row
from wildact.dataset.workbook import IN_DOUBT

# How R, pandas, Excel and people leave a cell empty. An id, label or group may be any of these.
_NOTHING = {"na", "n/a", "#n/a", "<na>", "nan", "none", "null", "-"}
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?\d{1,3}(?P<mark>[.,'\s])\d{3}((?P=mark)\d{3})*([.,]\d+)?")
_TWO_WAYS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_LAST_MARK = re.compile(r"([.,])\d+$")
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):([0-5]?\d(?:[.,]\d*)?)")


def fail(row: Row, cause: str) -> NoReturn:
    raise WildactError(f"{row.place}: {cause}")


def name(row: Row, column: str) -> str | None:
    """An id, label or group."""
    cell = row.cells.get(column)
    return cell and unicodedata.normalize("NFC", cell.strip())


def optional(row: Row, column: str) -> str | None:
    cell = row.cells.get(column)
    return None if cell is None or (cell := cell.strip()).lower() in _NOTHING else cell


def choice(row: Row, column: str, choices: tuple[str, ...]) -> str | None:
    if (cell := optional(row, column)) is None:
        return None
    word = "-".join(cell.lower().replace("_", " ").split())
    if word not in choices:
        fail(row, f"unknown `{column}` {cell!r}: use {', '.join(choices)}, or leave it empty")
    return word


def number(
    row: Row, column: str, lowest: float = -math.inf, highest: float = math.inf
) -> float | None:
    """With a decimal point or comma, or as a ratio such as 30000/1001."""
    if (cell := optional(row, column)) is None:
        return None
    above, slash, below = cell.partition("/")
    value = _decimal(above.strip())
    if slash:
        value /= _decimal(below.strip()) or math.nan
    if value < lowest and _TWO_WAYS.fullmatch(cell):
        value = round(1000 * value)
    if not math.isfinite(value):
        fail(row, f"`{column}` is {cell!r}, which is not a number")
    if not lowest <= value <= highest:
        fail(row, f"`{column}` is {cell!r}, and must be from {lowest:.10g} to {highest:.10g}")
    return value


def check_decimal_marks(rows: Sequence[Row], columns: Sequence[str]) -> None:
    """1,500 is read as one and a half, unless other cells have a decimal point."""
    marks, doubtful = set(), []
    for row in rows:
        for column in columns:
            cell = row.cells.get(column, "").strip()
            if two_ways := _TWO_WAYS.fullmatch(cell):
                doubtful.append((row, column, two_ways))
            elif mark := _LAST_MARK.search(cell):
                marks.add(mark[1])
    for row, column, cell_match in doubtful:
        if marks and cell_match[1] not in marks:
            fail(
                row,
                f"`{column}` is {cell_match[0]!r}, but other cells use {marks.pop()!r} for "
                "decimals: write it without a thousands separator",
            )


def seconds(row: Row, column: str) -> float | None:
    if (cell := optional(row, column)) is None:
        return None
    if cell.endswith(IN_DOUBT):
        fail(
            row,
            f"`{column}` is {cell.removesuffix(IN_DOUBT)}, which the spreadsheet stored as hours "
            "and minutes, and may mean minutes and seconds: type it in seconds, or as text",
        )
    if clock := _CLOCK.fullmatch(cell):
        return round(int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + _decimal(clock[3]), 6)
    if not 0 <= (value := _decimal(cell)) < math.inf:
        fail(row, f"`{column}` is {cell!r}: give seconds from 0, or hh:mm:ss.ms")
    return value


def _decimal(text: str) -> float:
    """NaN for no number. A lone comma or point is the decimal mark."""
    text = unicodedata.normalize("NFKC", text)
    if not _PLAIN.fullmatch(text.replace(",", ".")) and (grouped := _GROUPED.fullmatch(text)):
        text = text.replace(grouped["mark"], "")
    text = text.replace(",", ".")
    return float(text) if _PLAIN.fullmatch(text) else math.nan
