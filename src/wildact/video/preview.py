"""A small copy of some footage, for a page to play."""

from pathlib import Path

from wildact.video.footage import Footage
from wildact.video.frames import read_frames
from wildact.video.sampling import at_rate
from wildact.video.viewport import viewport
from wildact.video.writing import write_video

_PIXELS, _FPS, _CRF = 384 * 216, 12.5, 33
_STICK_FIGURE_PIXELS = 240 * 135


def write_preview(path: Path, footage: Footage) -> None:
    """Its clock is the source's, from the first frame on."""
    view = viewport(
        footage.extent, _PIXELS if footage.pictured else _STICK_FIGURE_PIXELS, enlarge=False
    )
    pictures = (frame.left for frame in read_frames(footage, view, fps=_FPS, colour=True))
    times = footage.shown[at_rate(footage.times, _FPS)] - footage.shown[0]
    write_video(path, pictures, _FPS, _CRF, times)
