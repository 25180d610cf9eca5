"""A digest of one stage's code: its files, and all that they import from this package."""

import hashlib
import re
from functools import cache
from pathlib import Path

from wildact.core.installation import PACKAGE_ROOT, WORKFLOW_ROOT

# Matches imports inside functions too. Parsing every file would take ten times as long.
_IMPORT = re.compile(
    r"^\s*(?:from (wildact[\w.]*) import (\([^)]*\)|.*)|import (wildact[\w.]*))", re.MULTILINE
)


def script_path(rule: str) -> Path:
    return WORKFLOW_ROOT / "workflow_scripts" / f"{rule}.py"


@cache
def fingerprint(rule: str, modules: tuple[str, ...] = ()) -> str:
    digests = sorted(hashlib.sha256(f.read_bytes()).digest() for f in files_of(rule, modules))
    return hashlib.sha256(b"".join(digests)).hexdigest()


def files_of(rule: str, modules: tuple[str, ...]) -> set[Path]:
    """The rule's script, `modules`, which the script loads by name, and all that those import."""
    files = {script_path(rule), *filter(None, map(_file_of, modules))}
    unread = list(files)
    while unread:
        found = _imports(unread.pop()) - files
        files |= found
        unread += found
    return files


@cache
def _imports(file: Path) -> frozenset[Path]:
    modules = set()
    for package, names, module in _IMPORT.findall(file.read_text(encoding="utf-8")):
        modules.add(package or module)
        modules.update(f"{package}.{name}" for name in re.findall(r"\w+", names))
    return frozenset(filter(None, map(_file_of, modules)))


def _file_of(module: str) -> Path | None:
    """None for a package, whose `__init__` computes nothing, and for a name within a module."""
    file = PACKAGE_ROOT.joinpath(*module.split(".")[1:]).with_suffix(".py")
    return file if file.is_file() else None
