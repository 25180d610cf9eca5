"""Small videos with known content, in the forms that users' files take."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

from wildact.core.clip import Source
from wildact.settings.stages import WorkingSettings
from wildact.video.frames import read_frames
from wildact.video.inspection import inspect
from wildact.video.viewport import viewport

WORKING = WorkingSettings(pixels=96 * 64, fps=15)


def texture(width, height, seed=0, grain=8):
    """(H, W, 3) smooth random colours, none near black or white."""
    shape = (height // grain + 2, width // grain + 2, 3)
    coarse = np.random.default_rng(seed).integers(60, 200, shape, dtype=np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def scene(count=12, width=96, height=64, seed=0):
    """(N, H, W, 3) frames of a textured block that crosses a textured background."""
    frames = np.repeat(texture(width, height, seed)[None], count, axis=0)
    block = texture(width // 4, height // 2, seed + 1000) // 2 + 120
    top = height // 8
    for frame, x in zip(frames, np.linspace(0, width - width // 4, count).astype(int), strict=True):
        frame[top : top + height // 2, x : x + width // 4] = block
    return frames


def add_stream(container, size, fps=15, codec="libx264", pix_fmt="yuv420p", options=None):
    """A nearly lossless stream of `size` (width, height)."""
    quality = {"crf": "8", "preset": "veryfast"} if codec == "libx264" else {}
    rate = Fraction(fps).limit_denominator(1001)
    stream = container.add_stream(codec, rate, quality | (options or {}))
    stream.codec_context.width, stream.codec_context.height = size
    stream.codec_context.pix_fmt = pix_fmt
    stream.codec_context.thread_count = 1
    if codec != "libx264":
        stream.codec_context.bit_rate = 4_000_000
    return stream


def encode(container, stream, frames, times=None):
    for number, pixels in enumerate(frames):
        kind = "gray" if pixels.ndim == 2 else "rgb24" if pixels.dtype == np.uint8 else "rgb48le"
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), kind)
        if times is not None:
            frame.time_base = stream.codec_context.time_base
            frame.pts = round(times[number] / frame.time_base)
        container.mux(stream.encode(frame))
    container.mux(stream.encode())


def write_video(path, frames, fps=15, *, times=None, prepare=None, muxer=None, **encoding):
    """Write RGB or grey frames; the name's ending picks the container. Returns the path.

    `times` gives each frame's seconds, `prepare(stream)` may set tags, and `muxer` holds the
    container's options.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", container_options=muxer or {}) as container:
        stream = add_stream(container, frames[0].shape[1::-1], fps, **encoding)
        if times is not None:
            stream.codec_context.time_base = Fraction(1, 6000)
        if prepare:
            prepare(stream)
        encode(container, stream, frames, times)
    return path


def write_frames(folder, frames, suffix=".png", **options):
    """A folder of pictures named 1, 2, ... Returns the folder."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for number, pixels in enumerate(frames, 1):
        Image.fromarray(pixels).save(folder / f"{number}{suffix}", **options)
    return folder


def footage_of(video, right=None, working=WORKING, **fields):
    return inspect(Source(str(video), right and str(right), **fields), working)


def pictures_of(footage, **options):
    """(N, H, W[, 3]) left views at the source's size; with `stereo=True`, (N, 2, H, W[, 3])."""
    frames = read_frames(footage, viewport(footage.extent, 10**9, enlarge=False), **options)
    return np.array([f.left if f.right is None else [f.left, f.right] for f in frames])
