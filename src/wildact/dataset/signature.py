"""A digest that changes when a source's files do, without reading them."""

import hashlib
import os
import stat

from wildact.core.clip import Source
from wildact.dataset.media import entries, is_still


def signature(source: Source) -> str:
    """Covers the files alone, and not where they are or the source's other fields."""
    states = [file_state(path) for path in (source.video, source.right) if path is not None]
    return hashlib.sha256(ascii(states).encode()).hexdigest()[:16]


def file_state(path: str) -> object:
    """What `stat` says of a file, or of each picture in a frame folder."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path costs more than the call)
        if not stat.S_ISDIR(status.st_mode):
            return _state(status)
        return sorted((e.name, file_state(e.path)) for e in entries(path) if is_still(e.name))
    except OSError as error:
        return error.errno


def _state(status: os.stat_result) -> tuple[int, ...]:
    # ctime catches a file replaced by one of the same size and date, and mended permissions.
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
