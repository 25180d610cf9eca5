"""Rectified frames, each with its coarse depth."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.geometry.scene_flow import stereo
from wildact.geometry.scene_flow.lattice import MIN_PARALLAX, Lattice
from wildact.video.frames import Frame

_RESAMPLE_SECONDS = 0.33
# Matching noise alone puts the horizon this many nodes beyond infinity.
_HORIZON_SLACK = 1.0


@dataclass(frozen=True, eq=False)
class RectifiedView:
    """`left` and `right` are rectified pictures; the other arrays have one value for each node."""

    lattice: Lattice
    frame: int
    time: float
    left: NDArray[np.uint8]
    right: NDArray[np.uint8]
    coarse: NDArray[np.uint8]
    parallax: NDArray[np.float32]
    matched: NDArray[np.bool_]


def stereo_views(frames: Iterable[Frame], lattice: Lattice) -> Iterator[RectifiedView]:
    """Match each frame's views, within a range of disparities that follows the scene."""
    rectification, step = lattice.rectification, lattice.step
    sampled, anchored = -np.inf, False
    found = np.empty(0, np.float32)
    for frame in frames:
        assert frame.right is not None
        left, right = rectification.remap(frame.left, frame.right)
        coarse, coarse_right = _at_nodes(left, step), _at_nodes(right, step)
        if frame.time >= sampled + _RESAMPLE_SECONDS or not len(found):
            found, sampled = (
                stereo.sample_disparities(coarse, coarse_right, lattice.side),
                frame.time,
            )
            limits = stereo.search_range(found)
        if not anchored and len(found):
            lattice, anchored = _anchor(lattice, found * step), True
        disparity, matched = stereo.match(coarse, coarse_right, limits)
        matched &= _in_both_views(lattice, disparity)
        parallax = np.maximum(
            stereo.fill(lattice.parallax(disparity * step), matched), MIN_PARALLAX
        )
        yield RectifiedView(
            lattice, frame.index, frame.time, left, right, coarse, parallax, matched
        )


def _at_nodes(picture: NDArray, step: int) -> NDArray:
    return cv2.pyrDown(picture) if step == 2 else picture


def _in_both_views(lattice: Lattice, disparity: NDArray) -> NDArray[np.bool_]:
    x, y = cv2.split(lattice.pixels / lattice.step)
    left, right = lattice.seen
    return np.logical_and(left, cv2.remap(right, x - disparity, y, cv2.INTER_NEAREST))


def _anchor(lattice: Lattice, disparities: NDArray) -> Lattice:
    """If part of the scene lies beyond infinity, move infinity to just behind it."""
    farthest = float(np.percentile(lattice.parallax(disparities), 2))
    slack = _HORIZON_SLACK * lattice.step
    return lattice if farthest > -slack else replace(lattice, shift=slack - farthest)
