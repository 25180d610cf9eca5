"""Pose files that lie beside their videos, under the names that DeepLabCut and SLEAP give them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from wildact.core.clip import Clip
from wildact.core.errors import WildactError
from wildact.dataset.leakage import some
from wildact.dataset.media import as_text, entries, is_pose, is_video

_NAMES = [
    # take1DLC_resnet50_miceAug28shuffle1_1030000_el_filtered.h5
    r"(?P<video>.+?)(?P<model>(DLC|DeepCut)_.+?)(_(el|bx|sk))?(?P<filtered>_filtered)?\.(h5|csv)",
    r"(?P<video>.+?)(?P<model>_superanimal_.+?)(?P<filtered>_filtered)?\.(h5|csv)",
    # labels.v001.000_take1.analysis.h5
    r".+\.\d{3}_(?P<video>.+)\.analysis\.h5",
    # take1.mp4.predictions.slp, take1.mp4.220510_141122.predictions.slp, take1.analysis.h5
    r"(?P<video>.+?)(\.\d{6}_\d{6})?(\.(predictions|tracked|slp))*\.(analysis\.h5|slp)",
]
_DERIVED = re.compile(r"_(skeleton|meta|full|assemblies)\.")
# DeepLabCut's video with the points drawn in.
DRAWN_POSES = re.compile(r".+(DLC_|DeepCut_|_superanimal_).+_labeled\w*\.\w+")


def with_poses(clips: Sequence[Clip]) -> list[Clip]:
    listing = cache(_by_video)
    return [
        replace(clip, pose=_best(listing(video.parent).get(video.stem, [])))
        for clip in clips
        for video in [Path(clip.source.video)]
    ]


def video_stem(path: str) -> str:
    """A video's name without its ending, also from the name of its pose file."""
    found = _match(Path(path).name) if is_pose(path) else None
    return _without_ending(found["video"]) if found else Path(path).stem


def _by_video(folder: Path) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for entry in entries(folder) if folder.is_dir() else ():
        if is_pose(entry.name) and _match(entry.name) and not _DERIVED.search(entry.name):
            found[video_stem(entry.name)].append(Path(entry.path))
    return found


def _best(paths: Sequence[Path]) -> str | None:
    """One tool's files hold the same poses. The filtered or exported one is what people use."""
    parts = {path: (_match(path.name) or {}) for path in sorted(paths)}
    models = {own.get("model") or "SLEAP" for own in parts.values()}
    if (
        len(models) > 1
        or max(sum(p.name.endswith(e) for p in paths) for e in (".analysis.h5", ".slp")) > 1
    ):
        names = some(as_text(path.name) for path in parts)
        raise WildactError(
            f"one video has poses from several runs ({names}): keep one beside it, or name it in "
            "a sheet's `pose`"
        )
    best = max(
        parts, key=lambda p: (bool(parts[p].get("filtered")), p.suffix == ".h5"), default=None
    )
    return str(best) if best else None


def _match(name: str) -> dict[str, str] | None:
    found = next(filter(None, (re.fullmatch(pattern, name) for pattern in _NAMES)), None)
    return found and found.groupdict()


def _without_ending(name: str) -> str:
    return Path(name).stem if is_video(name) else name
