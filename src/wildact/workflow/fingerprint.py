"""What stands in a key for code, and for users' files."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from wildact.core.installation import PACKAGE_ROOT

# Matches imports inside functions too. Parsing every file would take ten times as long.
_IMPORT = re.compile(
    r"^\s*(?:from (wildact[\w.]*) import (\([^)]*\)|.*)|import (wildact[\w.]*))", re.MULTILINE
)


@dataclass(frozen=True)
class Tracked:
    """A param whose script gets `value`, while its key gets `identity`.

    `files` has the signature of each of the user's files that it names.
    """

    value: Any
    identity: Any
    files: Mapping[str, str] = field(default_factory=dict)

    def identify(self) -> Any:
        return self.identity


@cache
def code(module: str | None) -> Tracked | None:
    """A module that a script loads by name."""
    file = module and _file_of(module)
    return Tracked(module, fingerprint(file)) if file else None


@cache
def fingerprint(file: Path) -> str:
    digests = sorted(hashlib.sha256(each.read_bytes()).digest() for each in files_of(file))
    return hashlib.sha256(b"".join(digests)).hexdigest()


def files_of(file: Path) -> set[Path]:
    """The file, all that it imports from this package, and the templates beside those."""
    files, unread = {file}, [file]
    while unread:
        found = _imports(unread.pop()) - files
        files |= found
        unread += found
    folders = {each.parent / "templates" for each in files}
    return files.union(*(folder.glob("[!.]*") for folder in folders))


@cache
def _imports(file: Path) -> frozenset[Path]:
    modules = set()
    for package, names, module in _IMPORT.findall(file.read_text(encoding="utf-8")):
        modules.add(package or module)
        modules.update(f"{package}.{name}" for name in re.findall(r"\w+", names))
    return frozenset(filter(None, map(_file_of, modules)))


@cache
def _file_of(module: str) -> Path | None:
    """None for a package, whose `__init__` computes nothing, and for a name within a module."""
    file = PACKAGE_ROOT.joinpath(*module.split(".")[1:]).with_suffix(".py")
    return file if file.is_file() else None
