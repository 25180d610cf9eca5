"""Clip ids, and the folder names that stand for them in a results folder."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

_LONGEST_NAME = 100
_SAFE = re.compile(r"[A-Za-z0-9_]([A-Za-z0-9_.+-]*[A-Za-z0-9_+-])?")
_UNSAFE_RUN = re.compile(r"[^A-Za-z0-9_]+")
_SUFFIX = re.compile(r"\.[A-Za-z]\w{1,3}$|\.3g[2p]$")
_SLUG_LENGTH = 60


def folder_name(clip_id: str) -> str:
    """The id itself, unless it would be unsafe in a path, a shell or a Snakemake pattern."""
    if len(clip_id) <= _LONGEST_NAME and _SAFE.fullmatch(clip_id):
        return clip_id
    return _name(clip_id, clip_id)


class IdMaker:
    """Makes ids such as `kick-take1-3f9c2e` for `kick/take1.mp4`.

    The digest tells apart paths that read alike. Every id has one, so that adding such a path never
    renames another clip. The very same path and times, listed again, get a count.
    """

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def make(
        self,
        path: str,
        start: float | None = None,
        end: float | None = None,
        crop: Sequence[int] | None = None,
    ) -> str:
        made = _from_path(path, start, end, crop)
        self._uses[key := made.lower()] += 1
        return made if self._uses[key] == 1 else f"{made}-{self._uses[key]}"


def _from_path(
    path: str, start: float | None, end: float | None, crop: Sequence[int] | None
) -> str:
    # Of an absolute path, the folders say little.
    words = "-".join(_SUFFIX.sub("", path).split("/")[-1 if path.startswith("/") else -3 :])
    if crop:
        words, path = f"{words}-x{crop[0]}y{crop[1]}", f"{path}\n{list(crop)}"
    if not start and end is None:
        return _name(words, path)
    span = f"{start or 0:g}-{'end' if end is None else f'{end:g}'}".replace(".", "_")
    return _name(f"{words}-{span}", f"{path}\n{start or 0.0!r}\n{end!r}")


def _name(words: str, identity: str) -> str:
    letters = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode()
    slug = _UNSAFE_RUN.sub("-", letters)[-_SLUG_LENGTH:].strip("-")
    # Where the slug has lost much, thousands of clips may share it.
    length = 6 if words.isascii() and len(words) <= _SLUG_LENGTH else 12
    digest = hashlib.sha256(identity.encode(errors="surrogateescape")).hexdigest()[:length]
    return f"{slug or 'clip'}-{digest}"
