"""The results folder's private part: its lock, job orders and timings."""

import fcntl
import os
from functools import cache
from pathlib import Path

from wildact.core.errors import WildactError
from wildact.storage.atomic import PARTIAL_PREFIX, atomic

PRIVATE = ".wildact"
RUN_TOKEN = f"{PRIVATE}/run"
TIMINGS = f"{PRIVATE}/timings"
JOBS = f"{PRIVATE}/jobs"


# Runs overwrite, move or empty these.
_OWNED = ("clips", "experiments", "report", "outdated", "demo", "report.html")


def claim(results: Path) -> None:
    """Lock a folder for the workflow, unless that would put a user's own files at risk."""
    ours = (results / JOBS).exists() or any(results.glob("clips/*/footage.parquet"))
    taken = [name for name in _OWNED if (results / name).exists()]
    if taken and not ours:
        raise WildactError(
            f"{results / taken[0]} exists, and is not a result: choose another results folder"
        )
    lock(results)


@cache
def lock(results: Path) -> None:
    """Hold the folder until this process ends. However it ends, the system then frees the lock."""
    try:
        (results / PRIVATE).mkdir(parents=True, exist_ok=True)
        descriptor = os.open(results / PRIVATE / "lock", os.O_RDWR | os.O_CREAT, 0o666)
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise WildactError(
            f"{results} is in use by another run: wait for it, or choose another results folder"
        ) from None
    except OSError as error:
        raise WildactError(f"cannot write results in {results}: {error.strerror}") from None


def write_if_changed(path: Path, text: str) -> None:
    if not (path.is_file() and path.read_text(encoding="utf-8") == text):
        with atomic(path) as partial:
            partial.write_text(text, encoding="utf-8")


def remove_partial_files(results: Path) -> None:
    """What killed jobs left half written."""
    for path in results.rglob(f"{PARTIAL_PREFIX}*"):
        if path.is_file():
            path.unlink(missing_ok=True)
