"""From a colour cluster, which has any number of boxes in a frame, to one steady box a frame."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from wildact.core.regions import box_iou
from wildact.regions.objectness.mean_shift import squared_distances
from wildact.regions.objectness.scoring import Detections

# Against objectness: the cost of a jump to a disjoint box.
JUMP_COST = 3.0
_NEIGHBOUR_SHARE = 0.25


def link(
    frames: Sequence[Detections], modes: NDArray, colour_cost: float
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """For each mode, the best path through the frames' boxes, by Viterbi's algorithm.

    `colour_cost` is that of a unit of squared distance from the mode.
    Returns (K, T, 4) smoothed boxes and the (K,) mean objectness along each path.
    """
    total = _fit(frames[0], modes, colour_cost)
    sources = []
    for earlier, frame in pairwise(frames):
        overlap = box_iou(frame.boxes[:, None], earlier.boxes)
        options = total[:, None, :] + JUMP_COST * overlap
        source = options.argmax(axis=2)
        total = np.take_along_axis(options, source[..., None], axis=2)[..., 0]
        total += _fit(frame, modes, colour_cost) - total.max(axis=1, keepdims=True)
        sources.append(source.astype(np.uint8))

    path = [total.argmax(axis=1)]
    for source in reversed(sources):
        path.append(source[np.arange(len(modes)), path[-1]])
    chosen = list(zip(frames, reversed(path), strict=True))
    boxes = np.stack([frame.boxes[rows] for frame, rows in chosen], axis=1)
    return smooth(boxes), np.mean([frame.scores[rows] for frame, rows in chosen], axis=0)


def _fit(frame: Detections, modes: NDArray, colour_cost: float) -> NDArray[np.float32]:
    """(K, M): how well each box would serve each mode."""
    distances = squared_distances(modes, frame.colours.astype(np.float32))
    return frame.scores - colour_cost * distances


def smooth(boxes: NDArray) -> NDArray:
    """Mix each of (K, T, 4) boxes with its neighbours in time."""
    padded = np.pad(boxes, ((0, 0), (1, 1), (0, 0)), mode="edge")
    return boxes + _NEIGHBOUR_SHARE * (padded[:, :-2] + padded[:, 2:] - 2 * boxes)
