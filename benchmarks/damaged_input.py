"""Damages videos and sheets at random, and checks that each is read or clearly rejected.

    python benchmarks/damaged_input.py [--copies 500] [--seed 0] [--samples FOLDER]

The files are made here. Videos in `--samples` are described and damaged as well, which is how
MV-HEVC is checked, as no encoder at hand writes it. Exits with 1 after any other outcome.
"""

import argparse
import multiprocessing
import random
import shutil
import sys
import tempfile
import time
import traceback
from collections import Counter
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
import openpyxl

from wildact.core.clip import Source
from wildact.core.errors import WildactError
from wildact.dataset.media import is_sheet, is_video
from wildact.dataset.reading import read_dataset
from wildact.video.frames import read_frames
from wildact.video.glance import glance
from wildact.video.viewport import viewport

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.videos import WORKING, footage_of, pictures_of, scene, write_frames, write_video

PATIENCE_S = 20
ENCODINGS: dict[str, dict] = {
    "h264.mp4": {},
    "index_first.mp4": {"muxer": {"movflags": "+faststart"}, "options": {"g": "10"}},
    "turned.mov": {"prepare": lambda stream: stream.set_display_rotation(90)},
    "interlaced.ts": {"options": {"x264-params": "bff=1", "g": "10"}},
    "stereo.mkv": {"prepare": lambda stream: stream.metadata.update(stereo_mode="left_right")},
    "hevc10.mp4": {
        "codec": "libx265",
        "pix_fmt": "yuv420p10le",
        "options": {"x265-params": "log-level=none:transfer=arib-std-b67", "preset": "ultrafast"},
    },
    "mpeg4.avi": {"codec": "mpeg4"},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "vp8.webm": {"codec": "libvpx"},
    "wmv2.wmv": {"codec": "wmv2"},
}
SHEET = [
    ["clip", "video", "label", "split", "start", "end", "fps", "focal_px"],
    *(
        f"{n:03},café/{n}.mp4,{'ab'[n % 2]},{split},00:00:0{n}.5,{n + 2}.25,29.97,800".split(",")
        for n, split in enumerate(["train"] * 8 + ["test"] * 2)
    ),
]


def make_originals(folder: Path) -> list[Path]:
    frames = scene(45)
    videos = [write_video(folder / name, frames, **how) for name, how in ENCODINGS.items()]
    stills = [write_frames(folder / kind, frames[:4], f".{kind}") for kind in ("jpg", "png", "tif")]
    for name, delimiter, encoding in (("a.csv", ",", "utf-8"), ("a.tsv", "\t", "utf-16")):
        (folder / name).write_text("\n".join(map(delimiter.join, SHEET)), encoding=encoding)
    book = openpyxl.Workbook()
    for row in SHEET:
        book.active.append(row)
    book.save(folder / "a.xlsx")
    return [*videos, *stills, *sorted(folder.glob("a.*"))]


def damage(data: bytes, rng: random.Random) -> bytes:
    """Half of the damage is near an end of the file, where headers and indexes are."""

    def place() -> int:
        near = rng.randrange(min(len(data), 1500))
        return rng.choice([near, len(data) - 1 - near, *rng.choices(range(len(data)), k=2)])

    start, length = place(), 1 + int(rng.random() ** 3 * len(data) / 4)
    before, after = data[:start], data[start + length :]
    flipped = bytearray(data)
    for _ in range(rng.choice([1, 4, 16])):
        flipped[place()] ^= 1 << rng.randrange(8)
    return rng.choice(
        [
            bytes(flipped),
            bytes(flipped),
            before,
            before + after,
            before + bytes(length) + after,
            before + rng.randbytes(length) + after,
            before + data[start : start + length] + data[start:],
        ]
    )


def damaged_copy(original: Path, folder: Path, rng: random.Random) -> Path:
    copy = folder / original.name
    if original.is_dir():
        file = rng.choice(sorted(shutil.copytree(original, copy, dirs_exist_ok=True).iterdir()))
        file.write_bytes(damage(file.read_bytes(), rng))
    else:
        copy.write_bytes(damage(original.read_bytes(), rng))
    return copy


def use(path: Path, start: float | None) -> None:
    """All that the workflow asks of a file."""
    if is_sheet(path.name):
        read_dataset(path)
        return
    glance(Source(str(path), start=start))
    footage = footage_of(path, start=start)
    assert footage.times[0] == 0 and (np.diff(footage.times) > 0).all()
    view = viewport(footage.extent, WORKING.pixels)
    for frame in read_frames(footage, view, fps=WORKING.fps, even=True, colour=True, stereo=True):
        assert frame.left.shape == (view.height, view.width, 3)


def report_use(path: Path, start: float | None, pipe: Connection) -> None:
    try:
        use(path, start)
        pipe.send("read")
    except WildactError:
        pipe.send("rejected")
    except BaseException:
        traceback.print_exc()
        pipe.send("traceback")


def outcome(path: Path, start: float | None) -> str:
    """In a process of its own, so that a crash or a hang is counted too."""
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context("fork").Process(
        target=report_use, args=(path, start, theirs)
    )
    child.start()
    child.join(PATIENCE_S)
    if child.is_alive():
        child.kill()
        return "hang"
    return ours.recv() if ours.poll() else "crash"


def describe(path: Path) -> str:
    footage = footage_of(path)
    text = f"{path.name}: {len(footage.frames)} frames of {footage.width}x{footage.height}"
    if not footage.right:
        return f"{text}, one view"
    views = pictures_of(footage, stereo=True).astype(np.int16)
    difference = np.abs(views[:, 0] - views[:, 1]).mean()
    return f"{text}, two views that differ by {difference:.1f} grey levels"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--samples", type=Path)
    arguments = parser.parse_args()
    listed = sorted(arguments.samples.iterdir()) if arguments.samples else []
    samples = [path for path in listed if is_video(path.name)]
    for path in samples:
        print(describe(path))
    counts: Counter[str] = Counter()
    slowest = 0.0
    with tempfile.TemporaryDirectory() as made, tempfile.TemporaryDirectory() as scratch:
        originals = [*make_originals(Path(made)), *samples]
        for number in range(arguments.copies):
            rng = random.Random(f"{arguments.seed}-{number}")
            original = originals[number % len(originals)]
            copy = damaged_copy(original, Path(scratch), rng)
            seeks = original.name in ENCODINGS and rng.random() < 0.25
            began = time.perf_counter()
            counts[result := outcome(copy, 2.2 if seeks else None)] += 1
            slowest = max(slowest, time.perf_counter() - began)
            if result not in ("read", "rejected"):
                print(f"copy {number}, of {original.name}: {result}")
    for result in ("read", "rejected", "traceback", "crash", "hang"):
        print(f"{result:10}{counts[result]:5}")
    print(f"slowest   {slowest:5.1f} s")
    sys.exit(counts["read"] + counts["rejected"] < arguments.copies)


if __name__ == "__main__":
    main()
