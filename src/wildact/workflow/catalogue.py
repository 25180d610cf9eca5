"""What planning knows about the user's files, remembered so that unchanged ones are not opened."""

import json
from collections.abc import Iterable
from dataclasses import astuple
from functools import cache
from pathlib import Path

from wildact.core.clip import Glance, Source
from wildact.dataset.signature import file_state, signature
from wildact.storage.atomic import write_text
from wildact.workflow.fingerprint import Tracked, code

_UNREADABLE = "unreadable"


def current_signature(path: str) -> str:
    try:
        return signature(path)
    except OSError as error:
        return f"{_UNREADABLE}: {error.errno} {path}"


class Catalogue:
    """A file that was read once and is now `away` is taken to be as it was."""

    def __init__(self, memo: Path) -> None:
        self._memo = memo
        self._text = memo.read_text(encoding="utf-8") if memo.is_file() else "[{}, {}]"
        self._files, self._glances = json.loads(self._text)
        self.away: set[str] = set()
        self.signature = cache(self._signature)

    def save(self) -> None:
        if (text := json.dumps([self._files, self._glances])) != self._text:
            write_text(self._memo, text)
            self._text = text

    def lacks(self, paths: Iterable[str]) -> bool:
        return any(self.signature(p).startswith(_UNREADABLE) or p in self.away for p in paths)

    def file(self, path: str | None) -> Tracked | None:
        if path is None:
            return None
        return Tracked(path, self.signature(path), {path: self.signature(path)})

    def source(self, source: Source) -> Tracked:
        files = {path: self.signature(path) for path in (source.video, source.right) if path}
        return Tracked(vars(source), [*files.values(), *astuple(source)[2:]], files)

    def glance(self, source: Source) -> Glance:
        files = self.source(source).files
        name = " ".join([*files.values(), str(source.layout)])
        reader = getattr(code("wildact.video.glance"), "identity", "")
        if self._glances.get(name, [None])[0] != reader and self.away.isdisjoint(files):
            # Most runs find every clip here, and need no decoder.
            from wildact.video.glance import glance

            found = glance(source)
            if found.stereo is None:
                return found
            self._glances[name] = [reader, *astuple(found)]
        return Glance(*self._glances.get(name, [None])[1:])

    def _signature(self, path: str) -> str:
        state, digest = self._files.get(path, (None, None))
        try:
            if (current := file_state(path)) != state:
                self._files[path] = current, signature(path)
            return self._files[path][1]
        except OSError:
            if digest is None:
                return current_signature(path)
            self.away.add(path)
            return digest
