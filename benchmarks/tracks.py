"""The cost of the track features: CPU time against the yardstick, and size on disk.

python benchmarks/tracks.py DATA/jhmdb --pattern 'videos/*-00.mp4'
"""

import argparse
import tempfile
import time
from pathlib import Path

import cv2
from yardstick import measure_yardstick

from wildact.core.clip import Source
from wildact.features.tracks.describe import CHANNELS, describe
from wildact.settings.defaults import defaults
from wildact.settings.stages import TrackSettings, WorkingSettings
from wildact.storage.artifact import Artifact
from wildact.storage.features import FeatureFile, write_features
from wildact.video.inspection import inspect

# Wang and Schmid's program on JHMDB clips: a stated baseline, which is not run here.
DENSE_TRAJECTORY_YARDSTICKS = 8.0


def main(videos: list[Path]) -> None:
    cv2.setNumThreads(1)
    config = defaults()
    working, settings = WorkingSettings(**config["working"]), TrackSettings(**config["tracks"])
    seconds = yardstick_seconds = 0.0
    sizes, tracks = [], 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "tracks.parquet"
        for video in videos:
            began = time.process_time()
            footage = inspect(Source(str(video.resolve())), working)
            features = describe(footage, working, settings)
            write_features(Artifact(path), features, footage.extent, CHANNELS)
            seconds += time.process_time() - began
            # Taking turns clip by clip keeps the ratio fair on a busy machine.
            yardstick_seconds += measure_yardstick([video]).seconds
            sizes.append(path.stat().st_size / 1e6)
            tracks += len(FeatureFile(path))
    ratio = seconds / yardstick_seconds
    print(f"{len(videos)} clips in {seconds:.2f} CPU seconds, with checking and writing")
    print(f"{ratio:.2f} yardsticks: {DENSE_TRAJECTORY_YARDSTICKS / ratio:.1f} times as fast as iDT")
    print(f"{tracks / len(videos):.0f} tracks a clip")
    print(f"{sum(sizes) / len(sizes):.2f} MB a clip, at most {max(sizes):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time the track features on mono videos.")
    parser.add_argument("data", type=Path)
    parser.add_argument("--pattern", default="videos/*-00.mp4")
    arguments = parser.parse_args()
    main(sorted(arguments.data.glob(arguments.pattern)))
