"""Text files that people may edit in place. Each holds its own digest, so an edit shows."""

import hashlib
import re
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from wildact.storage.atomic import atomic

# A text holds this once, wherever its format lets it.
SEAL = f"wildact-seal-{'0' * 32}"
_SEALED = re.compile(rb"wildact-seal-[0-9a-f]{32}")


def write_sealed(path: Path, text: str) -> Path:
    """Where it went: beside `path`, under a number, if that is someone's own or was edited."""
    places = (path.with_stem(path.stem + f"-{n}" * (n > 1)) for n in count(1))
    free = next(place for place in places if not place.exists() or is_untouched(place))
    with atomic(free) as partial:
        partial.write_bytes(_sealed(text.encode()))
    return free


def is_untouched(path: Path) -> bool:
    content = path.read_bytes()
    return bool(_SEALED.search(content)) and content == _sealed(content)


def remove_sealed(paths: Iterable[Path]) -> None:
    for path in filter(is_untouched, paths):
        path.unlink()


def _sealed(content: bytes) -> bytes:
    digest = hashlib.sha256(_SEALED.sub(b"", content, count=1)).hexdigest()[:32]
    return _SEALED.sub(f"wildact-seal-{digest}".encode(), content, count=1)
