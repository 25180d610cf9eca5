"""Writes H.264 MP4 files that any player and browser shows."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from numpy.typing import NDArray

from wildact.storage.atomic import atomic

_TICK = Fraction(1, 6000)


def write_video(
    path: Path,
    frames: Iterable[NDArray[np.uint8]],
    fps: float,
    crf: int = 20,
    times: NDArray | None = None,
) -> None:
    """Stream one or more (H, W, 3) RGB frames to `path`. A lower `crf` is closer to them.

    `times` are their seconds, if not all follow at `fps`. Players need even sizes, so an odd
    side repeats its last line.
    """
    pictures = map(_even_sized, frames)
    first = next(pictures)
    reformatter = VideoReformatter()
    with (
        atomic(path) as partial,
        av.open(str(partial.absolute()), "w", "mp4", {"movflags": "+faststart"}) as container,
    ):
        stream = container.add_stream(
            "libx264",
            Fraction(fps).limit_denominator(1001),
            {"crf": str(crf), "preset": "veryfast", "colorspace": "smpte170m"},
        )
        codec = stream.codec_context
        codec.height, codec.width = first.shape[:2]
        codec.pix_fmt = "yuv420p"
        codec.thread_count = 1  # the same bytes on any machine
        if times is not None:
            codec.time_base = _TICK
            # Parts are joined packet by packet, which frames out of order would hinder.
            codec.max_b_frames = 0
        stamp = -1
        for number, picture in enumerate(chain([first], pictures)):
            frame = reformatter.reformat(
                av.VideoFrame.from_ndarray(picture, "rgb24"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU601,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
            if times is not None:
                stamp = max(round(times[number] / _TICK), stamp + 1)
                frame.pts, frame.time_base = stamp, _TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def join_videos(path: Path, parts: Iterable[tuple[Path, float]]) -> None:
    """Videos that `write_video` made alike, with `times`, each with the second it starts at."""
    with (
        atomic(path) as partial,
        av.open(str(partial.absolute()), "w", "mp4", {"movflags": "+faststart"}) as whole,
    ):
        for part, start in parts:
            with av.open(str(part.absolute())) as container:
                stream = container.streams.video[0]
                if not whole.streams:
                    joined = whole.add_stream_from_template(stream)
                shift = round(start / float(stream.time_base or _TICK))
                for packet in (packet for packet in container.demux(stream) if packet.size):
                    packet.pts = packet.dts = (packet.pts or 0) + shift
                    packet.stream = joined
                    whole.mux(packet)


def _even_sized(picture: NDArray[np.uint8]) -> NDArray:
    height, width = picture.shape[:2]
    return cv2.copyMakeBorder(picture, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
