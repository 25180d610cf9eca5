"""Decodes one track of a video file, numbering its frames as a pass from the start would."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, dropwhile, islice

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from wildact.video.container import open_container
from wildact.video.faults import raise_if_machine_fault, raise_if_short_of_memory
from wildact.video.limits import MAX_PIXELS
from wildact.video.views import Keyframe, Track

# Transport streams have no index, so a seek may land just after the frame that was asked for.
_SEEK_MARGINS_S = (0, 3)


@dataclass
class Losses:
    """Packets that gave no picture, and whether the file broke off."""

    packets: int = 0
    broke_off: bool = False


def decode(
    path: str, track: Track, since: Keyframe | None = None, losses: Losses | None = None
) -> Generator[tuple[int, av.VideoFrame]]:
    """Numbered frames, from `since` if the file can seek there, else from the start."""
    losses = losses or Losses()
    if since and since.number > 0:
        for margin in _SEEK_MARGINS_S:
            with open_container(path) as container:
                if frames := _seek(container, track, since.pts, margin, losses):
                    yield from enumerate(frames, since.number)
                    return
    with open_container(path) as container:
        yield from enumerate(_frames(container, track, losses))


def frames_across(path: str, track: Track, count: int) -> Iterator[av.VideoFrame]:
    """About `count` frames from all over a file, as near as seeking gets."""
    for number in range(count):
        with open_container(path) as container:
            moment = (container.start_time or 0) + (container.duration or 0) * number // count
            _prime(container, track)
            with suppress(av.FFmpegError):
                container.seek(moment)
            yield from islice(_frames(container, track, Losses()), 1)


def packets(container: InputContainer, stream: VideoStream, losses: Losses) -> Iterator[av.Packet]:
    """The stream's packets that hold data, for as far as the file can be read."""
    try:
        yield from (packet for packet in container.demux(stream) if packet.size)
    except av.FFmpegError as error:
        # A damaged index can ask for a packet larger than the file, which is no lack of memory.
        if all(0 <= entry.size <= (container.size or 0) for entry in stream.index_entries):
            raise_if_machine_fault(error)
        losses.broke_off = True


def stream_of(container: InputContainer, track: Track) -> VideoStream:
    return next(stream for stream in container.streams.video if stream.index == track.stream)


def _prime(container: InputContainer, track: Track) -> None:
    """Old x264 wrote 4:4:4 its own way, and only the first frame tells the decoder so."""
    codec = stream_of(container, track).codec_context
    if codec.name == "h264" and "4:4:4" in (codec.profile or ""):
        next(_frames(container, track, Losses()), None)


def _seek(
    container: InputContainer, track: Track, pts: int, margin: float, losses: Losses
) -> Iterator[av.VideoFrame] | None:
    stream = stream_of(container, track)
    _prime(container, track)
    try:
        container.seek(pts - int(margin / (stream.time_base or 1)), stream=stream)
    except av.FFmpegError as error:
        raise_if_machine_fault(error)
        return None
    frames = dropwhile(
        lambda frame: frame.best_effort_timestamp is not None and frame.best_effort_timestamp < pts,
        _frames(container, track, losses),
    )
    first = next(frames, None)
    if first is None or first.best_effort_timestamp != pts:
        return None
    return chain([first], frames)


def _frames(container: InputContainer, track: Track, losses: Losses) -> Iterator[av.VideoFrame]:
    stream = stream_of(container, track)
    codec = stream.codec_context
    if not codec.is_open:
        codec.thread_count = 1
    if track.view_id is not None:
        codec.options = {**codec.options, "view_ids": str(track.view_id)}
    for packet in chain(packets(container, stream, losses), [None]):
        try:
            frames = codec.decode(packet)
        except av.FFmpegError as error:
            raise_if_machine_fault(error)
            raise_if_short_of_memory(min(codec.width * codec.height, MAX_PIXELS))
            losses.packets += 1
            continue
        if any(frame.is_corrupt for frame in frames):
            raise_if_short_of_memory(codec.width * codec.height)
        yield from frames
