"""A fixed amount of work, to compare speeds across machines.

The peers that cannot be installed are stated as multiples of this time on the same videos.

    python benchmarks/yardstick.py VIDEO...
"""

import argparse
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np


@dataclass(frozen=True)
class Yardstick:
    seconds: float
    frames: int


def measure_yardstick(videos: Iterable[Path | str]) -> Yardstick:
    """CPU time to decode every frame and find Farnebäck's flow to the next, on one thread."""
    cv2.setNumThreads(1)
    began = time.process_time()
    frames = sum(_flow_through(video) for video in videos)
    return Yardstick(time.process_time() - began, frames)


def _flow_through(video: Path | str) -> int:
    flow = cv2.FarnebackOpticalFlow.create(
        numLevels=3, pyrScale=0.5, winSize=15, numIters=3, polyN=5, polySigma=1.2
    )
    previous: np.ndarray | None = None
    count = 0
    with av.open(str(video)) as file:
        stream = file.streams.video[0]
        stream.thread_count = 1
        for frame in file.decode(stream):
            grey = frame.to_ndarray(format="gray")
            if previous is not None:
                flow.calc(previous, grey, None)  # type: ignore[call-overload]
            previous = grey
            count += 1
    return count


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time the yardstick on some videos.")
    parser.add_argument("videos", nargs="+", type=Path)
    result = measure_yardstick(parser.parse_args().videos)
    print(f"{result.seconds:.2f} CPU seconds for {result.frames} frames")
