"""Which files and folders are footage, judging by their names alone."""

import os
import re
import unicodedata
from pathlib import Path

from natsort import natsorted, ns

_VIDEO = re.compile(
    r"\.(3g[2p]|asf|avi|cine|dav|divx|dv|f[4l]v|gif|h?26[45]|hevc|ivf|m2ts?|m[24]v|mjpe?g|mk3d|mkv"
    r"|mo[dv]|mp4|mpe?g|m?ts|mxf|nut|og[gv]|qt|rm|rmvb|vob|webm|wmv|y4m)$",
    re.IGNORECASE,
)
_STILL = re.compile(r"\.(bmp|jp2|jpe?g|p[gp]m|png|tiff?|webp)$", re.IGNORECASE)
_SHEET = re.compile(r"\.(csv|tsv|txt|ods|xls[bmx]?)$", re.IGNORECASE)
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}


def is_video(name: str) -> bool:
    return _VIDEO.search(name) is not None


def is_still(name: str) -> bool:
    return _STILL.search(name) is not None


def is_sheet(name: str) -> bool:
    return _SHEET.search(name) is not None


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


def as_text(name: str) -> str:
    """A file's name may be in no encoding at all, and macOS spells accents apart from letters."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))
