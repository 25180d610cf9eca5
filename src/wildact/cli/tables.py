"""Tables that a command puts in the user's own folder, as Parquet and CSV."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow as pa

from wildact.core.errors import WildactError
from wildact.storage.artifact import Artifact, read_artifact, stored_key
from wildact.storage.spreadsheet import csv_bytes, write_csv


def check_replaceable(out: Path, names: Iterable[str], inputs: Iterable[Path | str]) -> None:
    """Only tables that a command wrote may be replaced, and only if nobody has changed them."""
    given = {Path(path).resolve() for path in inputs}
    for name in names:
        if cause := _why_kept(out / name, given):
            raise WildactError(f"{cause}, and would be replaced: move it, or choose another --out")


def replace_tables(
    out: Path, tables: Mapping[str, pa.Table], infos: Mapping[str, dict] | None = None
) -> None:
    for name, table in tables.items():
        # A kill between the two must not leave a sheet that looks edited.
        (out / f"{name}.csv").unlink(missing_ok=True)
        Artifact(out / f"{name}.parquet").write(table.schema, [table], (infos or {}).get(name))
        write_csv(out / f"{name}.csv", table)


def remove_tables(out: Path, names: Iterable[str], inputs: Iterable[Path | str]) -> list[str]:
    """Those that an earlier command left, and that nobody has changed or is using."""
    given = {Path(path).resolve() for path in inputs}
    old = [n for n in names if (out / f"{n}.parquet").exists() and not _why_kept(out / n, given)]
    for name in old:
        (out / f"{name}.csv").unlink(missing_ok=True)
        (out / f"{name}.parquet").unlink()
    return old


def _why_kept(stem: Path, given: set[Path]) -> str | None:
    table, sheet = stem.with_suffix(".parquet"), stem.with_suffix(".csv")
    ours = stored_key(table) == ""
    if used := next((path for path in (sheet, table) if path.resolve() in given), None):
        return f"{used} is the input"
    if table.exists() and not ours:
        return f"{table} was not written by this command"
    if sheet.exists() and not (ours and sheet.read_bytes() == csv_bytes(read_artifact(table)[0])):
        return f"{sheet} is your own, or has been edited"
    return None
