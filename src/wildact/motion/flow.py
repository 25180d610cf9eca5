"""A clip's motion, step by step, with and without that of the camera."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from wildact.motion.camera import camera_flow, fit_camera
from wildact.motion.dense import Quality, dense_flow
from wildact.motion.stillness import changed_box
from wildact.video.frames import Frame


@dataclass(frozen=True)
class Step:
    """The motion from `frame` to `following`, in pixels of those frames.

    flow: (H, W, 2), where each pixel of `frame` goes.
    camera: (3, 3), the homography that takes the background from `frame` to `following`.
    """

    frame: Frame
    following: Frame
    flow: NDArray[np.float32]
    camera: NDArray[np.float64]

    @property
    def seconds(self) -> float:
        return self.following.time - self.frame.time

    @property
    def residual(self) -> NDArray[np.float32]:
        """(H, W, 2): the flow less the camera's part."""
        return self.flow - camera_flow(self.camera, *self.flow.shape[:2])


def flow_steps(
    frames: Iterable[Frame], quality: Quality = "medium", skip_still: bool = False
) -> Iterator[Step]:
    """One step for each pair of neighbouring grey frames, so none for a single frame.

    With `skip_still`, a fixed camera's flow is worked out only where the picture changes.
    """
    for frame, following in pairwise(frames):
        first, second = frame.left, following.left
        if skip_still and (box := changed_box(first, second)):
            flow = np.zeros((*first.shape, 2), np.float32)
            if first[box].size:
                flow[box] = dense_flow(first[box], second[box], quality)
            yield Step(frame, following, flow, np.eye(3))
        else:
            flow = dense_flow(first, second, quality)
            yield Step(frame, following, flow, fit_camera(flow, first))
