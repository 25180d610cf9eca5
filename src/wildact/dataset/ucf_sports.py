"""UCF-Sports (Rodriguez et al. 2008) as downloaded, with the split of Lan et al. 2011."""

from collections.abc import Iterator
from glob import glob
from pathlib import Path

from natsort import natsorted

from wildact.core.clip import Clip, Source, Split
from wildact.dataset.media import entries, is_still, is_video
from wildact.dataset.table import Row

_FPS = 10
# Each folder's class, and how many of its first clips are for testing.
_FOLDERS = {
    "Diving-Side": ("Diving", 4),
    "Golf-Swing-Back": ("Golf", 5),
    "Golf-Swing-Front": ("Golf", 1),
    "Golf-Swing-Side": ("Golf", 0),
    "Kicking-Front": ("Kicking", 6),
    "Kicking-Side": ("Kicking", 0),
    "Lifting": ("Lifting", 2),
    "Riding-Horse": ("Riding", 4),
    "Run-Side": ("Run", 4),
    "SkateBoarding-Front": ("SkateBoarding", 4),
    "Swing-Bench": ("Swing-Bench", 6),
    "Swing-SideAngle": ("Swing-SideAngle", 4),
    "Walk-Front": ("Walk", 7),
}


def find_root(folder: Path) -> Path | None:
    """The folder of the thirteen, if `folder` is that or was unpacked around it."""
    for root in (folder, folder / "ucf action", folder / "ucf_sports_actions" / "ucf action"):
        names = [Path(path).name for path in glob("*/", root_dir=root)]  # noqa: PTH207 (never fails)
        if 2 * sum(name in _FOLDERS for name in names) > len(names) and any(_takes(root)):
            return root
    return None


def read_clips(root: Path) -> list[Clip]:
    clips = []
    for clip_id, take in _takes(root):
        label, test_clips = _FOLDERS[take.parent.name]
        videos = sorted(entry.path for entry in entries(take) if is_video(entry.name))
        source = Source(videos[0]) if videos else Source(str(take), fps=_FPS)
        split: Split = "test" if int(take.name) <= test_clips else "train"
        clips.append(Clip(clip_id, source, clip_id, label, split, origin=clip_id))
    return clips


def box_rows(root: Path) -> Iterator[Row]:
    """The `gt` files, one to a frame, as the rows of a boxes sheet."""
    for clip_id, take in _takes(root):
        names = natsorted(entry.name for entry in entries(take) if is_still(entry.name))
        pictures = {Path(name).stem: number for number, name in enumerate(names)}
        for rank, file in enumerate(natsorted(take.glob("gt/[!.]*.tif.txt"))):
            frame = pictures.get(file.name.removesuffix(".tif.txt"), rank)
            for line in file.read_text(encoding="latin-1").splitlines():
                if box := dict(zip(("x", "y", "width", "height"), line.split(), strict=False)):
                    yield Row(str(file), {"clip": clip_id, "frame": str(frame), **box})


def _takes(root: Path) -> Iterator[tuple[str, Path]]:
    for name in _FOLDERS:
        for take in sorted(filter(Path.is_dir, (root / name).glob("[0-9][0-9][0-9]"))):
            yield f"{name}-{take.name}", take
