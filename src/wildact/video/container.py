"""Opens a video file, and nothing else that the file might name."""

import stat
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from wildact.core.errors import ClipRejected
from wildact.video.faults import raise_if_machine_fault
from wildact.video.limits import MAX_PIXELS

# Formats that hold their own pictures. Playlists (HLS, DASH, concat, SDP) and image patterns are
# absent on purpose: they would have FFmpeg open other files or addresses.
_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf,flv,ogg,mxf,dv,nut,rm,wtv,ivf,cine,dhav,ser,gif,"
    "apng,yuv4mpegpipe,h264,hevc,m4v,obu,mjpeg,jpeg_pipe,mpjpeg,"
    "wav,mp3,aac,flac,aiff"  # only so that the message can say "sound only"
)
_OPTIONS = {"format_whitelist": _FORMATS, "protocol_whitelist": "file", "fflags": "-genpts"}
_NOT_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image


def open_container(path: str) -> InputContainer:
    status = Path(path).stat()
    if not stat.S_ISREG(status.st_mode):
        raise ClipRejected("is not an ordinary file")
    if status.st_size == 0:
        raise ClipRejected("is empty")
    try:
        return av.open(
            str(Path(path).absolute()),
            container_options=_OPTIONS,
            options={"threads": "1", "max_pixels": str(2 * MAX_PIXELS)},
            metadata_errors="ignore",
        )
    except PermissionError:
        raise
    except av.FFmpegError as error:
        if not (isinstance(error, MemoryError) and has_impossible_table(Path(path))):
            raise_if_machine_fault(error)
        raise ClipRejected(
            "is not a video, or is cut short or damaged so that it cannot be opened"
        ) from None


def video_streams(container: InputContainer) -> list[VideoStream]:
    """The streams that hold footage, the largest picture first."""
    streams = [s for s in container.streams.video if not s.disposition & _NOT_FOOTAGE]
    if not streams:
        raise ClipRejected("has audio only" if container.streams.audio else "has no video in it")
    known = [stream for stream in streams if stream.codec_context is not None]
    if not known:
        raise ClipRejected("uses a codec that cannot be decoded: convert it to H.264")
    return sorted(known, key=_rank)


def _rank(stream: VideoStream) -> tuple[bool, int]:
    """Cover art is not always marked as such."""
    codec = stream.codec_context
    return codec.name in ("mjpeg", "png") and stream.frames <= 1, -codec.width * codec.height


def nominal_rate(stream: VideoStream) -> float:
    """Frames a second according to the header, for frames that have no usable timestamp."""
    return float(stream.guessed_rate or stream.average_rate or 25)


_PATH_TO_TABLES = (b"moov", b"trak", b"mdia", b"minf", b"stbl")
# For each table, where in its box the count of entries is. An entry has four bytes or more.
_COUNT_AT = dict.fromkeys((b"stts", b"ctts", b"stsc", b"stss", b"stco", b"co64"), 12) | {
    b"sbgp": 16
}


def has_impossible_table(path: Path) -> bool:
    """Whether a sample table claims more entries than its box can hold."""
    with path.open("rb") as file:
        return _overruns(file, 0, path.stat().st_size, 0)


def _overruns(file: BinaryIO, start: int, end: int, depth: int) -> bool:
    file.seek(start)
    while start < end and len(head := file.read(20)) >= 16:
        size, kind = int.from_bytes(head[:4], "big"), head[4:8]
        if size == 1:
            size = int.from_bytes(head[8:16], "big")
        if kind in _COUNT_AT and 4 * int.from_bytes(head[_COUNT_AT[kind] :][:4], "big") > size:
            return True
        if kind in _PATH_TO_TABLES[depth : depth + 1] and _overruns(
            file, start + 8, min(start + size, end), depth + 1
        ):
            return True
        start = file.seek(min(start + size, end) if size >= 8 else end)
    return False
