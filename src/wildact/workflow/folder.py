"""Looking after a results folder: its lock, its private part, and what no longer belongs in it."""

import fcntl
import json
import os
import shutil
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path

from wildact.core.errors import WildactError
from wildact.storage.artifact import stored_key
from wildact.storage.atomic import PARTIAL_PREFIX, write_text

PRIVATE = ".wildact"
TIMINGS, JOBS = f"{PRIVATE}/timings", f"{PRIVATE}/jobs"
TOP_MODEL = "model.wildact"
_PROGRESS, _OWED = f"{PRIVATE}/progress.json", f"{PRIVATE}/owed.json"

# Runs overwrite, move or empty these.
_FOLDERS = ("clips", "codebooks", "demo", "experiments", "networks", "outdated", "report")
_TABLES = (f"{name}.parquet" for name in ("annotations", "copies", "rejected", "spans", "stages"))
_OWNED = (*_FOLDERS, *_TABLES, "report.html", "logs/snakemake.log", TOP_MODEL)


@cache
def claim(results: Path) -> str:
    """Lock a folder for a run, unless that puts a user's own files at risk. Returns its token."""
    ours = (results / JOBS).exists() or any(results.glob("clips/*/footage.parquet"))
    taken = [name for name in _OWNED if (results / name).exists()]
    if taken and not ours:
        raise WildactError(
            f"{results / taken[0]} exists, and is not a result: choose another results folder"
        )
    try:
        (results / JOBS).mkdir(parents=True, exist_ok=True)
        # The system frees this lock when the process ends, however it ends.
        descriptor = os.open(results / PRIVATE / "lock", os.O_RDWR | os.O_CREAT, 0o666)
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise WildactError(
            f"{results} is in use by another run: wait for it, or choose another results folder"
        ) from None
    except OSError as error:
        raise WildactError(f"cannot write results in {results}: {error.strerror}") from None
    # Later than the last run's, whatever the clock of that run's machine said.
    token = f"{max(time.time_ns(), int(read_progress(results)[0] or 0) + 1):020d}"
    note_progress(results, token, 0)
    for leftover in (results / JOBS).iterdir():
        shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
    return token


def note_progress(results: Path, token: str, expected_ms: int) -> None:
    write_text(results / _PROGRESS, json.dumps([token, expected_ms]))


def read_progress(results: Path) -> tuple[str, int]:
    """The latest run's token, and the CPU time that it expects."""
    with suppress(OSError, ValueError):
        return tuple(json.loads((results / _PROGRESS).read_bytes()))
    return "", 0


def owed(results: Path) -> list[str]:
    """The files that an earlier run was told to redo, and did not get to."""
    noted = json.loads((results / _OWED).read_bytes()) if (results / _OWED).exists() else {}
    return [name for name, stamp in noted.items() if _modified(results / name) == stamp]


def note_owed(results: Path, paths: Iterable[str]) -> None:
    names = [*owed(results), *(os.path.relpath(path, results) for path in paths)]
    write_text(results / _OWED, json.dumps({name: _modified(results / name) for name in names}))


def follow_moves(results: Path, new: Mapping[str, str], in_use: Collection[str]) -> None:
    """A video moved to another class folder gets another id, and takes its files along.

    `new` has the key of the footage of each clip that has no folder yet.
    """
    unused = (folder for folder in results.glob("clips/*/") if new and folder.name not in in_use)
    by_key = {stored_key(folder / "footage.parquet"): folder for folder in unused}
    for name, key in new.items():
        if key in by_key:
            by_key.pop(key).rename(results / "clips" / name)


def remove_partial_files(results: Path) -> None:
    """What killed jobs left half written."""
    for folder, inner, names in os.walk(results):
        if folder == str(results):
            inner[:] = set(inner) & {*_FOLDERS, PRIVATE}
        for name in names:
            if name.startswith(PARTIAL_PREFIX):
                Path(folder, name).unlink(missing_ok=True)


def set_aside_outdated(
    results: Path, current: Collection[str], strays: Iterable[Path]
) -> Iterator[str]:
    """Move away `strays` and all experiments but the `current` ones, and yield a note for each."""
    keys = {stored_key(results / "experiments" / name / TOP_MODEL) for name in current}
    stale = [path for path in sorted(results.glob("experiments/*/")) if path.name not in current]
    if (results / TOP_MODEL).exists() and stored_key(results / TOP_MODEL) not in keys - {None}:
        stale.append(results / TOP_MODEL)
    # Format 1 had a folder of codebooks, one for each fold.
    for path in [*stale, *strays, *results.glob("codebooks/*/")]:
        yield f"{path.name} is of other data or settings, and is now {set_aside(path, results)}."


def set_aside(path: Path, results: Path) -> Path:
    """Move it to outdated/, where it replaces nothing."""
    places = (results / "outdated" / (f"{n}-" * (n > 1) + path.name) for n in count(1))
    aside = next(place for place in places if not place.exists())
    aside.parent.mkdir(exist_ok=True)
    return path.rename(aside)


def _modified(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None
