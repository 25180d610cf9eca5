"""Turns what the user points at into one checked list of clips."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast

from wildact.core.clip import Clip, Layout, Split
from wildact.core.errors import WildactError
from wildact.dataset import ucf_sports
from wildact.dataset.folders import read_files, read_folder
from wildact.dataset.ids import IdMaker
from wildact.dataset.leakage import separate, some
from wildact.dataset.media import as_text, is_sheet, is_still, is_video
from wildact.dataset.sheet import read_sheet

# A spreadsheet makes 7 or 7.0 of 07.
_IDLE_ZEROS = re.compile(r"(?<![\d.])0+(?=\d)|\.0$")


@dataclass(frozen=True)
class Dataset:
    """`notes` are for the user. `left_out` gives, by id, why a listed clip is not in `clips`."""

    clips: list[Clip]
    notes: list[str]
    left_out: dict[str, str] = field(default_factory=dict)
    left_out_videos: dict[str, str] = field(default_factory=dict)


def read_dataset(paths: Path | Sequence[Path], layout: Layout | None = None) -> Dataset:
    """The clips to train on, score and predict."""
    notes: list[str] = []
    return as_dataset(read_clips(paths, layout, notes), notes)


def as_dataset(clips: list[Clip], notes: list[str]) -> Dataset:
    """Either every clip has a `split` or none has, and one without a label is never in "train"."""
    clips = _settle_splits(clips, notes)
    labelled = [clip for clip in clips if clip.label is not None]
    _check_spellings(labelled, "label", lambda label: label)
    _check_groups(labelled)
    kept, left_out = separate(clips, notes)
    videos = {clip.id: clip.source.video for clip in clips if clip.id in left_out}
    return Dataset(kept, notes, left_out, videos)


def read_clips(paths: Path | Sequence[Path], layout: Layout | None, notes: list[str]) -> list[Clip]:
    """Every clip in some sheets, folders and videos, as `predict` needs. Adds to `notes`.

    `layout` is for the clips that have neither their own nor a right view.
    """
    given = [Path(os.path.abspath(p)) for p in ([paths] if isinstance(paths, Path) else paths)]  # noqa: PTH100 (keeps links)
    ids = IdMaker()
    clips: list[Clip] = []
    loose = []
    for path in dict.fromkeys(given):
        if root := ucf_sports.find_root(path):
            clips += ucf_sports.read_clips(root)
        elif path.is_dir() and (found := read_folder(path, ids, notes)) is not None:
            clips += found
        elif is_sheet(path.name):
            clips += read_sheet(path, ids, notes)
        elif is_video(path.name) or is_still(path.name) or os.path.lexists(path):
            loose.append(path)
        else:
            raise WildactError(f"there is no file or folder {as_text(str(path))}")
    clips += read_files(loose, ids)
    if not clips:
        raise WildactError(f"{some(as_text(path.name) for path in given)} lists no clips")
    _check_ids(clips)
    return [_with_layout(clip, layout) for clip in clips] if layout else clips


def _with_layout(clip: Clip, layout: Layout) -> Clip:
    if clip.source.layout or clip.source.right:
        return clip
    return replace(clip, source=replace(clip.source, layout=layout))


def _check_ids(clips: Sequence[Clip]) -> None:
    """Ids name folders, and on macOS and Windows those ignore case."""
    seen: dict[str, Clip] = {}
    for clip in clips:
        if (first := seen.setdefault(clip.id.casefold(), clip)) is not clip:
            but = "" if first.id == clip.id else f", but for its case ({first.id!r})"
            raise WildactError(
                f"{clip.origin}: the id {clip.id!r} is repeated from {first.origin}{but}: "
                "give each clip its own"
            )


def _check_spellings(clips: Sequence[Clip], column: str, simplify: Callable[[str], str]) -> None:
    seen: dict[str, Clip] = {}
    for clip in clips:
        name = getattr(clip, column)
        first = seen.setdefault("".join(simplify(name).casefold().split()), clip)
        if (usual := getattr(first, column)) != name:
            zeros = "" if column == "label" else " or zeros"
            raise WildactError(
                f"{clip.origin}: the {column} {name!r} differs only in case or spacing{zeros} "
                f"from {usual!r} in {first.origin}: spell them alike"
            )


def _check_groups(labelled: Sequence[Clip]) -> None:
    """One person under two groups would be on both sides of a score."""
    given = [clip for clip in labelled if clip.has_group]
    _check_spellings(given, "group", lambda group: _IDLE_ZEROS.sub("", group))
    if given and (blank := next((clip for clip in labelled if not clip.has_group), None)):
        raise WildactError(
            f"{blank.origin}: `group` is empty, but {given[0].origin} has one, so this clip might "
            "be of any group: fill it in for every labelled clip"
        )


def _settle_splits(clips: list[Clip], notes: list[str]) -> list[Clip]:
    if not any(clip.split for clip in clips):
        return clips
    if blank := [clip.id for clip in clips if clip.label is not None and not clip.split]:
        notes.append(f"These have a label but no `split`, so they are trained on: {some(blank)}.")
    if idle := [clip.id for clip in clips if clip.label is None and clip.split == "train"]:
        notes.append(f"These training clips have no label, so they are predicted: {some(idle)}.")
    splits = ["test" if clip.label is None else clip.split or "train" for clip in clips]
    return [
        clip if clip.split == split else replace(clip, split=cast(Split, split))
        for clip, split in zip(clips, splits, strict=True)
    ]


def check_trainable(clips: Sequence[Clip], least_classes: int = 2) -> None:
    labelled = [clip for clip in clips if clip.label is not None]
    if not labelled:
        raise WildactError(
            "no clip has a label, so there is nothing to train on: add a `label` column, or put "
            "the clips in one folder for each class; for long recordings, give --annotations"
        )
    classes = {str(clip.label) for clip in labelled if clip.split != "test"}
    if not classes:
        raise WildactError("there is no training clip: every labelled clip is for testing")
    if untrained := [clip for clip in labelled if clip.label not in classes]:
        first = untrained[0]
        others = sorted({repr(clip.label) for clip in untrained} - {repr(first.label)})
        raise WildactError(
            f"{first.origin or first.id}: the class {first.label!r} has no training clip"
            f"{f' (nor has {some(others)})' if others else ''}: add one with footage of its own, "
            "or remove the label from its test clips"
        )
    if len(classes) < least_classes:
        raise WildactError(
            f"every training clip is of the class {classes.pop()!r}, and a model needs at least "
            "two classes to tell apart: add clips of another, such as 'other'"
        )
