"""Clips found on disk: class folders, and loose files."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from natsort import natsorted

from wildact.core.clip import Clip, Source, Split
from wildact.core.errors import WildactError
from wildact.dataset.ids import IdMaker
from wildact.dataset.leakage import some
from wildact.dataset.media import as_text, entries, is_pose, is_stack, is_still, is_video
from wildact.dataset.pose_files import DRAWN_POSES, with_poses

# Beside a run's private folder, these hold its own pictures and videos.
_RUN_MARK, _RESULTS = ".wildact/jobs", {"clips", "demo", "experiments", "outdated", "report"}
_DRAWN = re.compile(r".*/annotated/[^/]*\.evidence\.mp4")
_NO_FOOTAGE = re.compile(
    r"\.(boris|css|csv|db|docx?|eaf|h5|hdf5|html|ini|json|log|md|npy|npz|ods|parquet|pdf|pickle|pkl"
    r"|py|sh|slp|srt|svg|thm|tsv|txt|wav|wildact|xls[bmx]?|xml|xmp|ya?ml)$|^(license|readme)$",
    re.IGNORECASE,
)
_SPLITS: dict[str, Split] = {"train": "train", "test": "test"}
_VALIDATION = {"val", "valid", "validation", "dev"}
_EYE = re.compile(r"(.*_|)(left|right|depth)(\.\w+|)", re.IGNORECASE)
_FEW_PICTURES = 10  # beside other clips, fewer are thumbnails


def read_folder(root: Path, ids: IdMaker, notes: list[str]) -> list[Clip] | None:
    """The first folder below `root`, or below its train/ and test/, names a clip's class.

    None if `root` is itself a folder of frames.
    """
    skipped: list[Path] = []
    found = _footage(root, (), skipped)
    if not found:
        raise WildactError(
            f"{as_text(str(root))} holds no video and no folder of frames; pose files without "
            "videos go in a sheet, with `pose` and `fps`"
        )
    if found == [root]:
        return None
    sources = _paired(found)
    used = {path for source in sources for path in (source.video, source.right)}
    if skipped := skipped + [path for path in found if str(path) not in used]:
        names = (as_text(str(path.relative_to(root))) for path in skipped)
        notes.append(f"These are not read as clips; a sheet can list any that are: {some(names)}.")
    places = [Path(source.video).relative_to(root).parts for source in sources]
    tops = {parts[0] for parts in places if len(parts) > 1}
    divided = _is_divided({top.lower() for top in tops})
    if divided and (unused := sorted(top for top in tops if top.lower() not in _SPLITS)):
        notes.append(f"Only train/ and test/ are read, and not {as_text('/, '.join(unused))}/.")
    if pairs := sum(source.right is not None for source in sources):
        notes.append(f"{pairs} clips were paired as stereo, because they are named left and right.")
    clips = []
    for source, parts in zip(sources, places, strict=True):
        path = as_text("/".join(parts))
        folders, split = path.split("/")[:-1], None
        if divided and folders and (split := _SPLITS.get(folders.pop(0).lower())) is None:
            continue
        label = folders[0].strip() if folders else None
        clips.append(Clip(ids.make(path), source, path, label, split, origin=path))
    return with_poses(clips)


def read_files(paths: Iterable[Path], ids: IdMaker) -> list[Clip]:
    """Clips without labels. A left view brings its right one, even if that is not listed."""
    listed = dict.fromkeys(paths)
    partners = [partner for path in listed if (partner := right_of(path)) and partner.exists()]
    clips = []
    for source in _paired(dict.fromkeys([*listed, *partners])):
        path = as_text(source.video)
        if is_pose(path):
            raise WildactError(
                f"{path} does not hold its frame rate: list it in a sheet, with `pose` and `fps`"
            )
        clips.append(Clip(ids.make(path), source, path, origin=path))
    return with_poses(clips)


def _is_divided(tops: set[str]) -> bool:
    """A lone train/ among other folders is a class, of things on rails."""
    return tops >= _SPLITS.keys() or bool(
        tops & _SPLITS.keys() and tops <= _SPLITS.keys() | _VALIDATION
    )


def _footage(folder: Path, ancestors: tuple[Path, ...], skipped: list[Path]) -> list[Path]:
    """Videos, stacks and frame folders, in natural order. Adds to `skipped` what might be more."""
    try:
        if (real := folder.resolve()) in ancestors:
            return []
        listing = natsorted(sorted(_users_entries(folder), key=_name), key=_name)
    except OSError as error:
        raise WildactError(f"{as_text(str(folder))} cannot be read: {error.strerror}") from None
    pictures = [entry.path for entry in listing if is_still(entry.name) and not entry.is_dir()]
    # Opening every frame of every clip would take long, so a long series is judged by its ends.
    probed = pictures if len(pictures) < _FEW_PICTURES else [pictures[0], pictures[-1]]
    stacks = set(filter(is_stack, pictures)) if any(map(is_stack, probed)) else set()
    found: list[Path] = []
    for entry in listing:
        path = Path(entry.path)
        if entry.is_dir():
            found += _footage(path, (*ancestors, real), skipped)
        elif is_video(entry.name) or entry.path in stacks:
            found.append(path)
        elif not path.suffix and not path.exists():
            raise WildactError(f"{as_text(entry.path)} is a link to something that is not there")
        elif not (is_still(entry.name) or _NO_FOOTAGE.search(entry.name)):
            skipped.append(path)
    frames = len(pictures) - len(stacks)
    has_video = any(not path.is_dir() for path in found)
    if frames and not (found and (has_video or frames < max(_FEW_PICTURES, len(found) + 1))):
        skipped += found
        return [folder]
    if frames >= _FEW_PICTURES:
        skipped.append(folder / "*")
    return found


def _users_entries(folder: Path) -> list[os.DirEntry[str]]:
    """Nothing that wildact or a pose tracker has drawn or written here is part of the data set."""
    ours = _RESULTS if (folder / _RUN_MARK).exists() else ()
    listed = (e for e in entries(folder) if not DRAWN_POSES.fullmatch(e.name))
    return [e for e in listed if e.name not in ours and not _DRAWN.fullmatch(e.path)]


def _name(entry: os.DirEntry[str]) -> str:
    return entry.name


def _paired(paths: Iterable[Path]) -> list[Source]:
    """`<id>_left` takes `<id>_right` as its right view, and `<id>_depth` beside them is no clip."""
    names = {path: _EYE.fullmatch(path.name) for path in paths}
    eyes = {
        (path.parent, name[1], name[2].lower(), name[3].lower()): path
        for path, name in names.items()
        if name
    }
    with_left = {(folder, stem) for folder, stem, eye, _ in eyes if eye == "left"}
    sources = []
    for path, name in names.items():
        right = None
        if name:
            folder, stem, eye, suffix = path.parent, name[1], name[2].lower(), name[3].lower()
            if eye == "depth" and (folder, stem) in with_left:
                continue
            if eye == "right" and (folder, stem, "left", suffix) in eyes:
                continue
            right = eyes.get((folder, stem, "right", suffix)) if eye == "left" else None
        sources.append(Source(str(path), str(right) if right else None))
    return sources


def right_of(path: Path) -> Path | None:
    name = _EYE.fullmatch(path.name)
    word = name and {"left": "right", "Left": "Right", "LEFT": "RIGHT"}.get(name[2])
    return path.with_name(f"{name[1]}{word}{name[3]}") if name and word else None
