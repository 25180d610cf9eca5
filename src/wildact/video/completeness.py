"""Notices a file that was cut short, which most formats let end without an error."""

import re
from pathlib import Path
from typing import BinaryIO

from av.container import InputContainer
from av.video.stream import VideoStream

from wildact.core.errors import ClipRejected
from wildact.video.container import nominal_rate

_TAIL_BYTES, _LEAST_ZEROS = 2**16, 1024
_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"


def declared_seconds(container: InputContainer, stream: VideoStream) -> float | None:
    """The video's own length by the header. The file's would include any longer sound."""
    tick = float(stream.time_base or 0)
    format = _format(container)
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
    if _format(container) == "avi":
        return len(stream.index_entries) * float(stream.time_base or 0)
    return declared_seconds(container, stream) or 0


def check_complete(
    path: str, container: InputContainer, stream: VideoStream, decoded: float, broke_off: bool
) -> None:
    """`decoded` is the time in seconds at which the frames ran out.

    Healthy files overstate their length too. So a small shortfall counts only if the file's bytes
    also end early, and so does any shortfall in AVI and Matroska, which state their size in bytes.
    """
    declared = declared_seconds(container, stream)
    if _format(container) == "mpegts" and _ends_within_a_packet(Path(path)):
        raise ClipRejected(
            f"is cut short: it breaks off after {decoded:.2f} s. Copy it again, or set `end` to "
            "use what is there"
        )
    if broke_off or _bytes_end_early(Path(path), container, stream):
        declared = declared or (container.duration or 0) / 1e6
        allowed = 1.5 / nominal_rate(stream)
    elif declared is None or _format(container) in ("avi", "matroska"):
        return
    else:
        allowed = max(0.5, 0.1 * declared)
    if declared - decoded > allowed:
        raise ClipRejected(
            f"is cut short: it ends after {decoded:.2f} s of {declared:.2f} s. Copy it again, or "
            "set `end` to use what is there"
        )


def _format(container: InputContainer) -> str:
    return container.format.name.partition(",")[0]


def _bytes_end_early(path: Path, container: InputContainer, stream: VideoStream) -> bool:
    size = path.stat().st_size
    with path.open("rb") as file:
        if _format(container) == "avi":
            needed = _riff_bytes(file)
        elif _format(container) == "matroska":
            needed = _matroska_bytes(file)
        else:
            last = stream.index_entries[-1:]
            needed = last[0].pos + last[0].size if last else 0
        file.seek(max(size - _TAIL_BYTES, 0))
        tail = file.read()
    # Zeros are space that a download reserved and never filled, unless they are named as padding.
    written = tail.rstrip(b"\0")
    unfilled = len(tail) - len(written) >= _LEAST_ZEROS and b"JUNK" not in written[-8:]
    return needed > size or unfilled


def _ends_within_a_packet(path: Path) -> bool:
    """A transport stream's packets have one of three sizes, and each starts with a G."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 4 * 204, 0))
        tail = file.read()
    starts = ((188, 188), (188, 192), (204, 204))
    return not any(set(tail[-last::-size]) == {ord("G")} for last, size in starts)


def _riff_bytes(file: BinaryIO) -> int:
    """An AVI is a series of RIFF chunks of up to a gigabyte."""
    end = 0
    while (head := file.read(8)).startswith(b"RIFF"):
        end = file.seek(end + 8 + int.from_bytes(head[4:], "little"))
    return end


def _matroska_bytes(file: BinaryIO) -> int:
    head, _, field = file.read(256).partition(_MATROSKA_SEGMENT)
    length = 9 - field[0].bit_length() if field else 0
    unknown = (1 << 7 * length) - 1  # as live recordings have
    declared = int.from_bytes(field[:length], "big") & unknown
    return 0 if declared == unknown else len(head) + len(_MATROSKA_SEGMENT) + length + declared
