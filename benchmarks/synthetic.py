"""Rendered input of any size, for timing."""

from pathlib import Path

import av
import cv2
import numpy as np

from wildact.demo.film import Film
from wildact.demo.script import Shot
from wildact.video.writing import write_video

_TINY_CLASSES = 10


def write_long_clip(path: Path, seconds: int, height: int = 1080, codec: str = "libx264") -> None:
    """Two seconds of the demo's figure, with the same packets repeated."""
    loop, size = path.with_suffix(".loop.mp4"), (height * 16 // 9, height)
    film = Film(Shot(action="wave", width=960, height=540, frames=60, fps=30))
    quiet = {"x265-params": "log-level=error"} if codec == "libx265" else {}
    options = {"crf": "20", "preset": "veryfast"} | quiet
    with av.open(str(loop), "w") as output:
        stream = output.add_stream(codec, 30, options)
        stream.codec_context.width, stream.codec_context.height = size
        for number in range(60):
            picture = cv2.resize(film.views(number)[0], size)
            output.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        output.mux(stream.encode())
    with av.open(str(path), "w") as output:
        for turn in range(seconds // 2):
            with av.open(str(loop)) as source:
                stream = source.streams.video[0]
                copy = output.streams[0] if turn else output.add_stream_from_template(stream)
                for packet in filter(lambda packet: packet.size, source.demux(stream)):
                    packet.pts += turn * stream.duration
                    packet.dts += turn * stream.duration
                    packet.stream = copy
                    output.mux(packet)


def write_tiny_clips(folder: Path, count: int) -> list[dict]:
    """Ten frames of 64×48, in which a patch moves in its class's direction. Returns the rows."""
    random = np.random.default_rng(0)
    rows = []
    for number in range(count):
        angle = 2 * np.pi * number / _TINY_CLASSES + random.normal(0, 0.2)
        background, patch = (
            cv2.resize(random.integers(0, 255, (h // 4, w // 4, 3), np.uint8), (w, h))
            for w, h in ((64, 48), (16, 16))
        )
        frames = np.repeat(background[None], 10, axis=0)
        for step, frame in enumerate(frames):
            x, y = (
                np.array([24, 16]) + 1.5 * step * np.array([np.cos(angle), np.sin(angle)])
            ).astype(int)
            frame[y : y + 16, x : x + 16] = patch
        if not (path := folder / f"{number}.mp4").exists():
            write_video(path, frames, 15)
        split = "test" if number // _TINY_CLASSES % 5 == 0 else "train"
        rows.append(
            {"clip": number, "video": path, "label": number % _TINY_CLASSES, "split": split}
        )
    return rows
