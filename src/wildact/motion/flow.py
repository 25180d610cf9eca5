"""A clip's motion, step by step, with and without that of the camera."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from wildact.motion.camera import camera_flow, fit_camera
from wildact.motion.dense import Quality, dense_flow
from wildact.video.frames import Frame


@dataclass(frozen=True)
class Step:
    """The motion from `frame` to `following`, in pixels of those frames.

    flow: (H, W, 2), where each pixel of `frame` goes.
    residual: (H, W, 2), the flow less the camera's part.
    camera: (3, 3), the homography that takes the background from `frame` to `following`.
    """

    frame: Frame
    following: Frame
    flow: NDArray[np.float32]
    residual: NDArray[np.float32]
    camera: NDArray[np.float64]

    @property
    def seconds(self) -> float:
        return self.following.time - self.frame.time


def flow_steps(frames: Iterable[Frame], quality: Quality = "medium") -> Iterator[Step]:
    """One step for each pair of neighbouring grey frames, so none for a single frame."""
    for frame, following in pairwise(frames):
        flow = dense_flow(frame.left, following.left, quality)
        camera = fit_camera(flow, frame.left)
        yield Step(frame, following, flow, flow - camera_flow(camera, *frame.left.shape), camera)
