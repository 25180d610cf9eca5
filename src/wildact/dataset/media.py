"""Which files and folders are footage, judging by their names where those tell."""

import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

_VIDEO = re.compile(
    r"\.(3g[2p]|apng|asf|av[1i]|cine|dav|divx|dv|f[4l]v|gif|h?26[45]|hevc|ivf|m2ts?|m[124]v|mj2|mjp2"
    r"|mjpe?g|mk3d|mkv|mo[dv]|mp4|mpe?g|m?ts|mxf|nut|obu|og[gmv]|qt|rm|rmvb|ser|vob|webm|wmv|wtv"
    r"|y4m)$",
    re.IGNORECASE,
)
# Footage that cannot be read, and is rejected by name.
FOREIGN_FORMATS = {
    ".seq": "a Norpix or FLIR sequence",
    ".csq": "a FLIR sequence",
    ".fmf": "a Fly Movie Format file",
    ".ufmf": "a Fly Movie Format file",
    ".nd2": "a Nikon microscope file",
    ".czi": "a Zeiss microscope file",
    ".lif": "a Leica microscope file",
    ".mraw": "Photron raw video",
    ".r3d": "RED raw video",
    ".braw": "Blackmagic raw video",
    ".bag": "a ROS bag",
    ".svo": "a ZED recording",
    ".svo2": "a ZED recording",
}
# Pillow goes by content, not by name, and would hand PostScript to Ghostscript.
PICTURE_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "PPM", "WEBP", "JPEG2000")
_PILLOWS_ERRORS = (OSError, SyntaxError, ValueError, EOFError, TypeError)
_STACKABLE = re.compile(r"\.(png|tiff?|webp)$", re.IGNORECASE)
_STILL = re.compile(r"\.(bmp|jp2|jpe?g|p[gp]m|png|tiff?|webp)$", re.IGNORECASE)
_SHEET = re.compile(r"\.(csv|tsv|txt|ods|xls[bmx]?)$", re.IGNORECASE)
_POSE = re.compile(r"\.(csv|h5|hdf5|slp)$", re.IGNORECASE)
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}


def is_video(name: str) -> bool:
    return _VIDEO.search(name) is not None or name.lower().endswith(tuple(FOREIGN_FORMATS))


def is_still(name: str) -> bool:
    return _STILL.search(name) is not None


def is_sheet(name: str) -> bool:
    return _SHEET.search(name) is not None


def is_pose(name: str) -> bool:
    """Whether a clip's `video` is a pose file, and so has no pictures."""
    return _POSE.search(name) is not None


def entries(folder: Path | str) -> list[os.DirEntry[str]]:
    """A folder's contents in no order, without what operating systems hide there."""
    with os.scandir(folder) as found:
        return [e for e in found if not e.name.startswith(".") and e.name not in _SYSTEM_FOLDERS]


def is_stack(path: str) -> bool:
    """Whether a picture file holds several pictures of one size, or says that it does."""
    if not (_STACKABLE.search(path) and Path(path).is_file()):
        return False
    from PIL import Image

    with (
        suppress(*_PILLOWS_ERRORS, Image.DecompressionBombError),
        Image.open(path, formats=PICTURE_FORMATS) as image,
    ):
        size = image.size
        if re.search(r"^images=(?!1$)", str(getattr(image, "tag_v2", {}).get(270)), re.MULTILINE):
            return True
        image.seek(1)
        return image.size == size
    return False


def is_frames(path: str) -> bool:
    return is_still(path) or Path(path).is_dir()


def as_text(name: str) -> str:
    """A file's name may be in no encoding at all, and macOS spells accents apart from letters."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))
