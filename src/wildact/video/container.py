"""Opens a video file, and nothing else that the file might name."""

import errno
import io
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from wildact.core.errors import ClipRejected
from wildact.dataset.media import FOREIGN_FORMATS, as_text
from wildact.video import tags
from wildact.video.faults import raise_if_machine_fault
from wildact.video.limits import MAX_PIXELS
from wildact.video.mp4 import has_impossible_table

# Formats that hold their own pictures. Playlists (HLS, DASH, concat, SDP) and image patterns are
# absent on purpose: they would have FFmpeg open other files or addresses.
_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,asf,flv,ogg,mxf,dv,nut,rm,wtv,ivf,cine,dhav,ser,gif,"
    "apng,yuv4mpegpipe,h264,hevc,m4v,obu,mjpeg,jpeg_pipe,mpjpeg,"
    "wav,mp3,aac,flac,aiff"  # only so that the message can say "sound only"
)
_OPTIONS = {"format_whitelist": _FORMATS, "protocol_whitelist": "file", "fflags": "-genpts"}
# A track with less than this share of the largest one's pixels is a preview.
_PREVIEW_SHARE = 1 / 8
# Beyond this, a bare stream states its clock's rate and not its frames'.
_HIGHEST_STATED_RATE = 1000
_LEAST_LEAD_S = 0.1
_NOT_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image
_LONG_INDEX_FRAMES = 100_000

# The open containers of the latest long file that nobody is reading.
_idle: dict[tuple, list[tuple[InputContainer, ExitStack]]] = {}


class _File(io.FileIO):
    """FFmpeg reads through this, so a failed read is the system's error, and not an early end."""

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            return super().seek(offset, whence)
        except OSError as error:
            # A damaged index can point anywhere.
            if error.errno != errno.EINVAL:
                raise
            return -1


@contextmanager
def open_container(path: str) -> Iterator[InputContainer]:
    status = Path(path).stat()
    if not stat.S_ISREG(status.st_mode):
        raise ClipRejected("is not an ordinary file")
    if status.st_size == 0:
        raise ClipRejected("is empty")
    version = path, status.st_ino, status.st_size, status.st_ctime_ns
    with ExitStack() as closing:
        if idle := _take_idle(version):
            container = idle[0]
            closing.push(idle[1])
            container.seek(container.start_time or 0)
        else:
            file = closing.enter_context(_File(Path(path).absolute()))
            container = closing.enter_context(_open(file, Path(path)))
        try:
            yield container
        except GeneratorExit:  # a reader that has had enough
            _keep_idle(version, container, closing)
            raise
        _keep_idle(version, container, closing)


def _take_idle(version: tuple) -> tuple[InputContainer, ExitStack] | None:
    for other in [each for each in _idle if each != version]:
        for _, closing in _idle.pop(other):
            closing.close()
    return _idle[version].pop() if _idle.get(version) else None


def _keep_idle(version: tuple, container: InputContainer, closing: ExitStack) -> None:
    """Opening an MP4 reads its whole index, and every chunk of a long one opens it."""
    streams = container.streams.video
    plain = len(streams) == 1 and not streams[0].disposition & Disposition.multilayer
    if plain and "mp4" in container.format.name and streams[0].frames >= _LONG_INDEX_FRAMES:
        _idle.setdefault(version, []).append((container, closing.pop_all()))


def _open(file: _File, path: Path) -> InputContainer:
    file.name = as_text(str(path.absolute()))
    try:
        return av.open(
            file,
            "r",
            container_options=_OPTIONS,
            options={"threads": "1", "max_pixels": str(2 * MAX_PIXELS)},
        )
    except av.FFmpegError as error:
        if not (isinstance(error, MemoryError) and has_impossible_table(path)):
            raise_if_machine_fault(error)
        if kind := FOREIGN_FORMATS.get(path.suffix.lower()):
            raise ClipRejected(
                f"is {kind}, which cannot be read: export it as AVI, MP4 or TIFF"
            ) from None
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
    ranked = sorted(known, key=_rank)
    # A depth camera's other tracks can be larger than its colour one, and look like two eyes.
    for is_aside in (_is_depth, _is_grey):
        rest = [stream for stream in ranked if not (is_aside(stream) or _rank(stream)[0])]
        if rest and _PREVIEW_SHARE * _rank(ranked[0])[1] >= _rank(rest[0])[1]:
            ranked = rest
    return ranked


def _is_depth(stream: VideoStream) -> bool:
    return not tags.title_words(stream).isdisjoint({"depth", "disparity", "confidence", "mask"})


def _is_grey(stream: VideoStream) -> bool:
    infrared = not tags.title_words(stream).isdisjoint({"ir", "infrared"})
    return infrared or (stream.codec_context.pix_fmt or "").startswith("gray")


def _rank(stream: VideoStream) -> tuple[bool, int]:
    """Cover art is not always marked as such. Matroska counts no frames, but may give a length."""
    codec = stream.codec_context
    single = stream.frames == 1 or stream.metadata.get("DURATION", "").startswith("00:00:00.0")
    return codec.name in ("mjpeg", "png") and single, -codec.width * codec.height


def nominal_rate(stream: VideoStream) -> float:
    """Frames a second according to the header, for frames that have no usable timestamp."""
    return float(stream.guessed_rate or stream.average_rate or 25)


def has_no_rate(container: InputContainer, stream: VideoStream) -> bool:
    """Whether it is a bare stream with no times in it, for which FFmpeg makes up a rate."""
    name, stated = container.format.name, stream.codec_context.framerate or 0
    if name in ("mjpeg", "jpeg_pipe", "mpjpeg", "ser"):
        return True
    return name in ("h264", "hevc", "m4v", "obu") and not 0 < stated <= _HIGHEST_STATED_RATE


def lead_seconds(container: InputContainer, stream: VideoStream) -> float:
    """How long a player runs before the picture starts. A codec's own short delay is no lead."""
    if stream.start_time is None or container.start_time is None:
        return 0
    lead = float(stream.start_time * (stream.time_base or 0)) - container.start_time / 1e6
    return lead if lead > _LEAST_LEAD_S else 0
