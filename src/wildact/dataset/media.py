"""Which files and folders are footage, judging by their names alone."""

import os
from pathlib import Path

from natsort import natsorted, ns

VIDEO_SUFFIXES = frozenset(
    [".3g2", ".3gp", ".264", ".265", ".asf", ".avi", ".cine", ".dav", ".divx", ".dv", ".f4v", ".flv", ".gif", ".h264", ".h265", ".hevc", ".ivf", ".m2t", ".m2ts", ".m2v", ".m4v", ".mjpeg", ".mjpg", ".mk3d", ".mkv", ".mod", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".nut", ".ogg", ".ogv", ".qt", ".rm", ".rmvb", ".ts", ".vob", ".webm", ".wmv", ".y4m"]
)
STILL_SUFFIXES = frozenset([".bmp", ".jp2", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"])
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}


def is_video(name: str) -> bool:
    return _suffix(name) in VIDEO_SUFFIXES


def is_still(name: str) -> bool:
    return _suffix(name) in STILL_SUFFIXES


def entries(folder: Path | str) -> list[os.DirEntry[str]]:
    """A folder's contents in no order, without what operating systems hide there."""
    with os.scandir(folder) as found:
        return [e for e in found if not e.name.startswith(".") and e.name not in _SYSTEM_FOLDERS]


def frame_files(path: str) -> list[str]:
    """The pictures of a frame folder, 2 before 10. A single picture is a clip of one frame."""
    if not Path(path).is_dir():
        return [path]
    files = sorted(entry.path for entry in entries(path) if is_still(entry.name))
    return natsorted(files, alg=ns.IGNORECASE)


def is_frames(path: str) -> bool:
    return is_still(path) or Path(path).is_dir()


def _suffix(name: str) -> str:
    return name[name.rfind(".") :].lower()
