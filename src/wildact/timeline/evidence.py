"""Where in the picture a behaviour is: around the features that speak for it."""

import numpy as np
from numpy.typing import NDArray

from wildact.encoding.codebooks import Codebook
from wildact.storage.features import FeatureFile
from wildact.timeline.timeline import Timeline
from wildact.video.footage import Footage

_REACH_S = 0.5
_LEFT_OUT_SHARE, _LEAST_FEATURES = 0.1, 4
# A feature describes a patch around its point, of about this share of the picture's side.
_MARGIN = 0.05


def evidence_boxes(
    timeline: Timeline,
    chunk: Footage,
    file: FeatureFile,
    codebook: Codebook,
    directions: NDArray | None,
) -> dict[tuple[int, int], NDArray]:
    """By step and behaviour, a box for each that is present and has features for it nearby.

    `directions` is (width, C), each behaviour's weights. Without, every feature counts alike.
    """
    features = file.read()
    features = features.take(np.argsort(features.frame, kind="stable"))
    times = chunk.shown[(features.frame - chunk.frames[0]).clip(0, len(chunk.frames) - 1)]
    votes = np.ones((len(features), len(timeline.classes)))
    if directions is not None:
        votes = codebook.votes(features, file.extent, directions).clip(0)
    points = np.column_stack([features.x, features.y])
    margin = _MARGIN * np.sqrt(file.extent.width * file.extent.height)
    first, last = timeline.steps_at(chunk.shown[[0, -1]])
    boxes = {}
    for step, behaviour in np.argwhere(timeline.present[first : last + 1]) + np.array([first, 0]):
        near = slice(*np.searchsorted(times, timeline.shown[step] + [-_REACH_S, _REACH_S]))
        weights = votes[near, behaviour]
        if np.count_nonzero(weights) >= _LEAST_FEATURES:
            shares = [_LEFT_OUT_SHARE, 1 - _LEFT_OUT_SHARE]
            low, high = np.quantile(
                points[near], shares, axis=0, weights=weights, method="inverted_cdf"
            )
            boxes[int(step), int(behaviour)] = np.append(low - margin, high - low + 2 * margin)
    return boxes
