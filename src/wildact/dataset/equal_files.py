"""Finds one file by two names, or copied byte for byte. model/copies.py finds other copies."""

import hashlib
import os
import stat
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path

from wildact.core.errors import ClipRejected
from wildact.dataset.media import entries, is_still
from wildact.dataset.series import frame_files

_SAMPLE_BYTES, _SAMPLES = 4096, 8


def originals(paths: Iterable[str]) -> dict[str, str]:
    """For each path that has an equal, the first of those equals.

    Only files of the same size are opened, and only those that agree in samples are read whole.
    """
    alike = [sorted(set(paths))]
    for test in (_size, _samples):
        alike = [same for group in alike for same in _divide(group, test)]
    equal = [
        same
        for group in alike
        for same in ([group] if len(set(map(_inode, group))) == 1 else _divide(group, _content))
    ]
    return {path: same[0] for same in equal for path in same}


def _divide(paths: list[str], test: Callable[[str], Hashable]) -> list[list[str]]:
    """The groups of two or more with the same result. What cannot be read equals nothing."""
    groups = defaultdict(list)
    for path in paths:
        try:
            groups[test(path)].append(path)
        except OSError, ClipRejected:
            continue
    return [group for result, group in groups.items() if result and len(group) > 1]


def _size(path: str) -> Hashable:
    status = os.stat(path)  # noqa: PTH116 (a Path costs more than the call)
    if not stat.S_ISDIR(status.st_mode):
        return status.st_size
    return tuple(sorted(e.stat().st_size for e in entries(path) if is_still(e.name)))


def _samples(path: str) -> bytes:
    files = frame_files(path)
    middle = Path(files[len(files) // 2])
    stride = middle.stat().st_size // _SAMPLES
    with middle.open("rb", buffering=0) as file:
        parts = [os.pread(file.fileno(), _SAMPLE_BYTES, n * stride) for n in range(_SAMPLES)]
    return hashlib.sha256(b"".join(parts)).digest()


def _inode(path: str) -> tuple[int, int]:
    status = Path(path).stat()
    return status.st_dev, status.st_ino


def _content(path: str) -> bytes:
    digest = hashlib.sha256()
    for name in frame_files(path):
        with Path(name).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.digest()
