"""A fixed amount of work, to compare speeds across machines.

The peers that cannot be installed are stated as multiples of this time on the same videos.

    python benchmarks/yardstick.py VIDEO...
"""

import argparse
import random
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np

_SAMPLE_FRAMES = 60
# Between samples, as a multiple of their time, so that they take little from the command.
_PAUSE = 20


@dataclass(frozen=True)
class Yardstick:
    seconds: float
    frames: int


def measure_yardstick(videos: Iterable[Path | str], limit: int | None = None) -> Yardstick:
    """CPU time to decode every frame and find Farnebäck's flow to the next, on one thread."""
    cv2.setNumThreads(1)
    began = time.process_time()
    frames = sum(_flow_through(video, limit) for video in videos)
    return Yardstick(time.process_time() - began, frames)


def beside[Result](command: Callable[[], Result], videos: Sequence[str]) -> tuple[Result, float]:
    """What a command in other processes gives, and the yardstick's CPU time a frame meanwhile.

    A shared machine's speed can halve within minutes, so a yardstick taken afterwards misleads.
    """
    chance, samples = random.Random(0), []
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(command)
        while not running.done() or not samples:
            samples.append(measure_yardstick([chance.choice(videos)], _SAMPLE_FRAMES))
            wait([running], _PAUSE * samples[-1].seconds)
    return running.result(), sum(s.seconds for s in samples) / sum(s.frames for s in samples)


def _flow_through(video: Path | str, limit: int | None) -> int:
    flow = cv2.FarnebackOpticalFlow.create(
        numLevels=3, pyrScale=0.5, winSize=15, numIters=3, polyN=5, polySigma=1.2
    )
    previous: np.ndarray | None = None
    count = 0
    with av.open(str(video)) as file:
        stream = file.streams.video[0]
        stream.codec_context.thread_count = 1
        for frame in islice(file.decode(stream), limit):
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
