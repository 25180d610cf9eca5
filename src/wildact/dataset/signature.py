"""A digest of a user's file that follows its content, and not its name, place or permissions."""

import hashlib
import os
import stat
from pathlib import Path

from wildact.dataset.media import entries

# Up to this size all is read. Beyond it, samples and the modification time stand for the rest.
_WHOLE_BYTES = 2**24
_SAMPLE_BYTES, _SAMPLES = 4096, 64


def signature(path: str) -> str:
    """Of a file, or of the files in a folder. Raises `OSError` if they cannot be read."""
    files = _files(path)
    whole = sum(status.st_size for _, status in files) <= _WHOLE_BYTES
    sampled = len(files) // _SAMPLES + 1
    digest = hashlib.sha256()
    for number, (file, status) in enumerate(files):
        # Copies to other file systems keep the time only to the second.
        modified = None if whole else int(status.st_mtime)
        digest.update(ascii((file.removeprefix(path), status.st_size, modified)).encode())
        if stat.S_ISREG(status.st_mode) and (whole or number % sampled == 0):
            digest.update(Path(file).read_bytes() if whole else _samples(file, status.st_size))
    return digest.hexdigest()[:32]


def file_state(path: str) -> str:
    """Changes with any change to the files, and costs no reading."""
    states = [(s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for _, s in _files(path)]
    return hashlib.sha256(ascii(states).encode()).hexdigest()[:16]


def _files(path: str) -> list[tuple[str, os.stat_result]]:
    status = os.stat(path)  # noqa: PTH116 (a Path costs more than the call)
    if not stat.S_ISDIR(status.st_mode):
        return [(path, status)]
    inside = sorted(entries(path), key=lambda entry: entry.name)
    return [(entry.path, entry.stat()) for entry in inside if entry.is_file()]


def _samples(file: str, size: int) -> bytes:
    last = max(size - _SAMPLE_BYTES, 0)
    with Path(file).open("rb", buffering=0) as opened:
        offsets = sorted({last * n // (_SAMPLES - 1) for n in range(_SAMPLES)})
        return b"".join(os.pread(opened.fileno(), _SAMPLE_BYTES, offset) for offset in offsets)
