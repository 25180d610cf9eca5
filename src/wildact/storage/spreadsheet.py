"""CSV files that are safe to open in a spreadsheet."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from wildact.storage.atomic import atomic

# A spreadsheet set to another delimiter starts a cell after a semicolon or tab, quoted or not.
_FORMULA = re.compile(r'(^|[;\t\r\n])([ "]*[=+\-@＝＋－＠])')
_AS_TEXT = r"\1'\2"


def write_csv(path: Path, table: pa.Table) -> None:
    with atomic(path) as partial:
        partial.write_bytes(csv_bytes(table))


def csv_bytes(table: pa.Table) -> bytes:
    """UTF-8, with an apostrophe before text that could run as a formula."""
    names = [_FORMULA.sub(_AS_TEXT, name) for name in table.column_names]
    sink = pa.BufferOutputStream()
    pyarrow.csv.write_csv(pa.table([_as_text(column) for column in table.columns], names), sink)
    return sink.getvalue().to_pybytes()


def as_typed(cell: str) -> str:
    """Undo the apostrophe, for a sheet of ours that comes back."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_primitive(column.type):
        return column
    return pc.replace_substring_regex(column.cast(pa.string()), _FORMULA.pattern, _AS_TEXT)
