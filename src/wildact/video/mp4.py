"""Recognises the damage to an MP4's index that FFmpeg reports as a lack of memory."""

from pathlib import Path
from typing import BinaryIO

_PATH_TO_TABLES = (b"moov", b"trak", b"mdia", b"minf", b"stbl")
# For each table, where in its box the count of entries is. An entry has four bytes or more.
_COUNT_AT = dict.fromkeys((b"stts", b"ctts", b"stsc", b"stss", b"stco", b"co64"), 12) | {
    b"sbgp": 16
}


def has_impossible_table(path: Path) -> bool:
    """Whether a sample table claims more entries than its box can hold."""
    with path.open("rb") as file:
        return _overruns(file, 0, path.stat().st_size, 0)


def _overruns(file: BinaryIO, start: int, end: int, depth: int) -> bool:
    file.seek(start)
    while start < end and len(head := file.read(20)) >= 16:
        size, kind = int.from_bytes(head[:4], "big"), head[4:8]
        if size == 1:
            size = int.from_bytes(head[8:16], "big")
        if kind in _COUNT_AT and 4 * int.from_bytes(head[_COUNT_AT[kind] :][:4], "big") > size:
            return True
        if kind in _PATH_TO_TABLES[depth : depth + 1] and _overruns(
            file, start + 8, min(start + size, end), depth + 1
        ):
            return True
        start = file.seek(min(start + size, end) if size >= 8 else end)
    return False
