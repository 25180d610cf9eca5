"""Maps of where the actor is, from motion that the camera does not explain."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.motion.flow import Step

CELLS = 4800
# Speeds below this many cells a second, plus twice the picture's median, are mostly noise.
_NOISE = 0.3
_NOISE_PER_MEDIAN = 2.0
# Flow spills onto the background, so motion counts only where the picture changes too: half at
# this many grey levels.
_HALF_CHANGE = 10.0
# How fast the weight falls from the picture's centre. Where nothing moves, it alone decides.
_FRAMING = np.array([0.8, 0.3], np.float32)
_AT_REST = 3e-3


@dataclass(frozen=True)
class Moment:
    """One step on a coarse grid. moving: (H, W), at least 0. flow: (H, W, 2), in cells."""

    frame: int
    seconds: float
    moving: NDArray[np.float32]
    flow: NDArray[np.float32]

    @classmethod
    def of(cls, step: Step, size: tuple[int, int]) -> Self:
        def shrink(picture: NDArray) -> NDArray[np.float32]:
            return cv2.resize(picture, size, interpolation=cv2.INTER_AREA).astype(np.float32)

        picture = step.frame.left
        zoom = np.divide(size, picture.shape[::-1], dtype=np.float32)
        speed = np.linalg.norm(shrink(step.residual) * zoom, axis=2)
        noise = _NOISE * step.seconds + _NOISE_PER_MEDIAN * np.median(speed) + 1e-6
        change = shrink(_unexplained_change(step))
        # The logarithm lets a swaying trunk count beside a swinging arm.
        moving = np.log1p(np.square(speed / noise)) * change / (change + _HALF_CHANGE)
        flow = (shrink(step.flow) * zoom).astype(np.float32)
        return cls(step.frame.index, step.seconds, moving.astype(np.float32), flow)


def activity(moments: Sequence[Moment], memory: float) -> NDArray[np.float32]:
    """(T, H, W): motion carried both ways along the flow, fading over `memory` seconds.

    So a part of the body that moved a moment ago, or is about to, stays marked.
    """
    moving = np.stack([moment.moving for moment in moments])
    height, width = moving.shape[1:]
    cells = np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=2).astype(np.float32)
    past, future = moving.copy(), moving.copy()
    for time, moment in enumerate(moments[:-1]):
        past[time + 1] += _carry(past[time], cells - moment.flow, moment.seconds / memory)
    for time, moment in reversed(list(enumerate(moments[:-1]))):
        future[time] += _carry(future[time + 1], cells + moment.flow, moment.seconds / memory)
    offsets = (2 * cells + 1) / np.array([width, height], np.float32) - 1
    framing = np.exp(-np.square(offsets) @ _FRAMING, dtype=np.float32)
    return ((past + future - moving + _AT_REST) * framing).astype(np.float32, copy=False)


def _unexplained_change(step: Step) -> NDArray[np.float32]:
    """(H, W) grey levels by which the next frame differs, once the camera's motion is undone."""
    steadied = cv2.warpPerspective(
        step.following.left,
        step.camera,
        step.frame.left.shape[::-1],
        flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return cv2.absdiff(step.frame.left, steadied).astype(np.float32)


def _carry(values: NDArray, sources: NDArray, age: float) -> NDArray[np.float32]:
    x, y = cv2.split(sources)
    return math.exp(-age) * cv2.remap(values, x, y, cv2.INTER_LINEAR)
