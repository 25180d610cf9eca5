"""Notices a file that was cut short, which most formats let end without an error."""

import re
from pathlib import Path

from av.container import InputContainer
from av.video.stream import VideoStream

from wildact.errors import ClipRejected
from wildact.video.container import nominal_rate

_TAIL_BYTES = 2048
_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"


def declared_seconds(container: InputContainer, stream: VideoStream) -> float | None:
    """The video's own length by the header. The file's would include any longer sound."""
    tick = float(stream.time_base or 0)
    format = container.format.name.partition(",")[0]
    if format == "avi":  # FFmpeg shrinks a cut AVI's duration to what is left
        return stream.frames * tick
    if format in ("mov", "mxf") and stream.duration:
        return stream.duration * tick
    if format not in ("matroska", "flv", "asf"):  # FFmpeg only guesses for the others
        return None
    start = (stream.start_time or 0) * tick
    tag = next((text for key, text in stream.metadata.items() if key.startswith("DURATION")), "")
    if clock := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", tag):
        seconds = int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3])
        # Editors copy this tag from the file that they cut.
        return min(seconds, (container.duration or 0) / 1e6 or seconds) - start
    if container.duration and len(container.streams) == 1:
        return container.duration / 1e6 - start
    return None


def least_seconds(container: InputContainer, stream: VideoStream) -> float:
    """A length to refuse a file by. An AVI's frame count is too often wrong for that."""
    if container.format.name == "avi":
        return len(stream.index_entries) * float(stream.time_base or 0)
    return declared_seconds(container, stream) or 0


def check_complete(
    path: str, container: InputContainer, stream: VideoStream, decoded: float, broke_off: bool
) -> None:
    """`decoded` is the time in seconds at which the frames ran out.

    Healthy files overstate their length too, so a small shortfall, and any in an AVI, counts only
    if the file's bytes also end early.
    """
    declared = declared_seconds(container, stream)
    if broke_off or _bytes_end_early(Path(path), container, stream):
        declared = declared or (container.duration or 0) / 1e6
        allowed = 1.5 / nominal_rate(stream)
    elif declared is None or container.format.name == "avi":
        return
    else:
        allowed = max(0.5, 0.1 * declared)
    if declared - decoded > allowed:
        raise ClipRejected(
            f"is cut short: it ends after {decoded:.2f} s of {declared:.2f} s. Copy it again, or "
            "set `end` to use what is there"
        )


def _bytes_end_early(path: Path, container: InputContainer, stream: VideoStream) -> bool:
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(256)
        file.seek(max(size - _TAIL_BYTES, 0))
        if not any(file.read()):  # space that a download reserved and never filled
            return True
    index = stream.index_entries
    if len(index) and index[len(index) - 1].pos + index[len(index) - 1].size > size:
        return True
    return _declared_bytes(head, container.format.name) > size


def _declared_bytes(head: bytes, format: str) -> int:
    if format == "avi":
        return int.from_bytes(head[4:8], "little") + 8
    if "matroska" in format and (field := head.partition(_MATROSKA_SEGMENT)[2]):
        length = 9 - field[0].bit_length()
        unknown = (1 << 7 * length) - 1  # as live recordings have
        declared = int.from_bytes(field[:length], "big") & unknown
        return 0 if declared == unknown else declared
    return 0
