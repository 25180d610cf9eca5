"""Annotation files of any kind, and folders of them."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from natsort import natsorted

from wildact.annotations.boris import read_project
from wildact.annotations.observation import CHECKED, Bout, Observation
from wildact.annotations.tables import read_sheets
from wildact.core.errors import WildactError
from wildact.dataset.leakage import some
from wildact.dataset.media import as_text, entries, is_sheet
from wildact.storage.artifact import read_artifact, stored_key

if TYPE_CHECKING:
    import pandas as pd

_PROJECTS = (".boris", ".boris.gz")
_FORMATS = (
    "a BORIS project or export, an ELAN file, an Observer XT log, a table with a row a frame, or a "
    "sheet with `clip` or `video`, `start`, `end` and `label`"
)


def read_observations(paths: Iterable[Path], notes: list[str]) -> list[Observation]:
    """A folder gives all the annotation files within it. Adds to `notes`."""
    observations = []
    for path in paths:
        if not path.exists():
            raise WildactError(f"there is no file or folder {as_text(str(path))}")
        read = {file: _read(file) for file in (_files(path, set()) if path.is_dir() else [path])}
        if not any(read.values()):
            raise WildactError(f"{as_text(str(path))} holds no annotations: give {_FORMATS}")
        if others := [as_text(file.name) for file, found in read.items() if not found]:
            notes.append(f"These hold no annotations, and are passed over: {some(others)}.")
        observations += [each for found in read.values() for each in found]
    return observations


def _files(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, but no folder is read twice."""
    seen.add(folder.resolve())
    for path in natsorted(Path(entry.path) for entry in entries(folder)):
        if path.is_dir():
            if path.resolve() not in seen and not (path / ".wildact").exists():
                yield from _files(path, seen)
        # Excel keeps a lock file beside an open workbook.
        elif path.name.lower().endswith((*_PROJECTS, ".eaf")) or (
            is_sheet(path.name) and not path.name.startswith("~$")
        ):
            yield path


def _read(path: Path) -> list[Observation]:
    name = path.name.lower()
    if name.endswith(_PROJECTS):
        return read_project(path)
    if name.endswith(".eaf"):
        from wildact.annotations.elan import read_elan

        return read_elan(path)
    if name.endswith(".parquet"):
        return _read_found(path)
    return read_sheets(path)


def _read_found(path: Path) -> list[Observation]:
    """A run's bouts.parquet, which also lists the recordings in which nothing was found."""
    table, info = read_artifact(path) if stored_key(path) is not None else (None, {})
    if table is None or "recordings" not in info:
        raise WildactError(f"{path.name} is not wildact's bouts.parquet: save it as CSV")
    found = {
        clip: Observation(path.name, [], [video], clip=clip, watched=[(start, end)], proposed=True)
        for clip, video, start, end in info["recordings"]
    }
    for row in table.to_pylist():
        found[row["clip"]].bouts.append(
            Bout(row["start"], row["end"], row["label"], row["subject"])
        )
    return list(found.values())


def in_seconds(observation: Observation, fps: float | None) -> Observation:
    if not observation.in_frames:
        return observation
    if not fps or fps < 0:
        raise WildactError(f"{observation.origin} counts frames: give the frame rate, as `fps`")
    bouts = [b._replace(start=b.start / fps, end=b.end / fps) for b in observation.bouts]
    watched = observation.watched and [(a / fps, b / fps) for a, b in observation.watched]
    return replace(observation, bouts=bouts, watched=watched, in_frames=False)


def without_recordings(
    observations: Iterable[Observation], fps: float | None, notes: list[str]
) -> Iterator[Observation]:
    """By video and in seconds, as far as the files alone allow."""
    for observation in observations:
        if observation.fault and observation.videos:
            raise WildactError(observation.fault)
        if observation.fault:
            notes.append(f"{observation.fault}. It names no video, and is left out.")
        elif len(observation.videos) > 1 and observation.lengths:
            yield from observation.by_video(observation.lengths)
        else:
            yield in_seconds(observation, fps)


# Quoted, or `inspect.signature` would look for pandas before it is imported.
def read_annotations(path: Path | str, fps: float | None = None) -> "pd.DataFrame":  # noqa: UP037
    """A row for each bout in a file or folder: video, subject, rater, start, end and label.

    A point event has start == end. `fps` times a table of frames.
    """
    import pandas as pd

    notes: list[str] = []
    rows = []
    for each in without_recordings(read_observations([Path(path).expanduser()], notes), fps, notes):
        if len(each.videos) > 1:
            notes.append(
                f"{each.origin}: the observation spans several files, whose lengths the export "
                "does not give, so its times count from the start of the first."
            )
        rows += [
            (each.name_at(bout.start), bout.subject, each.rater, bout.start, bout.end, bout.label)
            for bout in each.bouts
            if bout.label != CHECKED
        ]
    for note in notes:
        warnings.warn(note, stacklevel=2)
    table = pd.DataFrame(rows, columns=["video", "subject", "rater", "start", "end", "label"])
    return table.astype({"start": float, "end": float})
