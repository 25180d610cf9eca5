"""The largest input that is read. Anything beyond is refused before it is decoded."""

from wildact.core.clip import MAX_FRAMES, MAX_HOURS, MIN_SIDE
from wildact.core.errors import ClipRejected

MAX_PIXELS = 2 * 8192 * 4320  # two 8K views in one frame
MAX_SIDE = 16384


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise ClipRejected(
            f"has frames of {width}x{height}, and the limit is two 8K views: scale it down"
        )
    if min(width, height) < MIN_SIDE:
        raise ClipRejected(f"has frames of {width}x{height}, and a side needs {MIN_SIDE} pixels")


def check_length(seconds: float, frames: int = 0) -> None:
    if seconds > MAX_HOURS * 3600 or frames > MAX_FRAMES:
        raise ClipRejected(
            f"is longer than the limit of {MAX_HOURS} hours or {MAX_FRAMES:,} frames: "
            "choose a part with `start` and `end`"
        )
