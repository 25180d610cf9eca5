"""Running the product's commands, and measuring what a user waits for."""

import csv
import json
import subprocess
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wildact.dataset.reading import read_dataset

WILDACT = [sys.executable, "-m", "wildact"]
_STOPWATCH = [sys.executable, str(Path(__file__).absolute().with_name("stopwatch.py"))]


@dataclass(frozen=True)
class Cost:
    """CPU time covers every process of the command; memory is that of the largest one."""

    cpu: float
    wall: float
    memory_mb: float

    def __str__(self) -> str:
        return f"{self.cpu:.1f} CPU s, {self.wall:.1f} s, {self.memory_mb:.0f} MB"


def wildact(*arguments: object, cwd: Path) -> Cost:
    log = cwd.absolute() / "command.log"
    command = [*_STOPWATCH, str(log), *WILDACT, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(log.read_text()[-3000:])
    return Cost(*map(float, done.stdout.split()))


def configfile(folder: Path, **settings: Any) -> Path:
    path = folder / "settings.json"
    path.write_text(json.dumps(settings, default=str))
    return path


def rows_of(sheet: Path, every: int = 1) -> list[dict[str, Any]]:
    """Every n-th training and test clip of each class, as rows that hold in any folder."""
    seen: dict[tuple, int] = {}
    rows = []
    for clip in read_dataset(sheet).clips:
        seen[clip.label, clip.split] = number = seen.get((clip.label, clip.split), -1) + 1
        if number % every == 0:
            about = {"clip": clip.id, "label": clip.label, "split": clip.split, "group": clip.group}
            crop = clip.source.crop and " ".join(map(str, clip.source.crop))
            rows.append(about | vars(clip.source) | {"crop": crop})
    return rows


def write_sheet(path: Path, rows: Iterable[Mapping[str, Any]]) -> Path:
    rows = list(rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path
