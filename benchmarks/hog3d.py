"""HOG3D descriptors per CPU second, decoding included, against Kläser's program.

    python benchmarks/hog3d.py DATA/jhmdb

That program is not run. Its speed is a stated baseline: on the clips `videos/*-00.mp4` of JHMDB it
takes 9.2 yardsticks (see yardstick.py) and gives 389 descriptors a frame.
"""

import argparse
import tempfile
import time
from pathlib import Path

import yaml
from yardstick import measure_yardstick

from wildact.core.clip import Source
from wildact.features.hog3d import CHANNELS, describe
from wildact.settings.defaults import defaults
from wildact.settings.stages import Hog3dSettings, WorkingSettings
from wildact.storage.artifact import Artifact
from wildact.storage.features import write_features
from wildact.video.inspection import inspect

PEER_YARDSTICKS = 9.2
PEER_DESCRIPTORS_A_FRAME = 389


def measure(videos: list[Path], working: WorkingSettings, settings: Hog3dSettings) -> None:
    yardstick = measure_yardstick(videos)
    count = size = 0
    checking = describing = writing = 0.0
    with tempfile.TemporaryDirectory() as folder:
        target = Artifact(Path(folder) / "hog3d.parquet")
        first = inspect(Source(str(videos[0])), working)  # compiles and loads, untimed
        write_features(target, describe(first, working, settings), first.extent, CHANNELS)
        for video in videos:
            began = time.process_time()
            footage = inspect(Source(str(video)), working)
            checked = time.process_time()
            chunks = list(describe(footage, working, settings))
            described = time.process_time()
            write_features(target, chunks, footage.extent, CHANNELS)
            writing += time.process_time() - described
            describing += described - checked
            checking += checked - began
            count += sum(map(len, chunks))
            size += target.path.stat().st_size

    peer = PEER_DESCRIPTORS_A_FRAME * yardstick.frames / (PEER_YARDSTICKS * yardstick.seconds)
    print(f"{len(videos)} clips, {yardstick.frames} frames; yardstick {yardstick.seconds:.2f} s")
    print(f"{count / len(videos):,.0f} descriptors and {size / len(videos) / 1e6:.2f} MB a clip")
    print(f"Kläser's program (stated): {peer:,.0f} descriptors per CPU second")
    for name, seconds in {
        "decoding and describing": describing,
        "with the clip's check and the Parquet file": checking + describing + writing,
    }.items():
        rate = count / seconds
        print(f"{name}: {seconds:.2f} s, {rate:,.0f} per CPU second, {rate / peer:.1f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time dense HOG3D.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", type=yaml.safe_load, default={}, help="such as '{scales: 8}'")
    arguments = parser.parse_args()
    config = defaults()
    measure(
        sorted(arguments.folder.resolve().glob("videos/*-00.mp4")),
        WorkingSettings(**config["working"]),
        Hog3dSettings(**config["hog3d"] | arguments.set),
    )


if __name__ == "__main__":
    main()
