"""One frame's objectness: the cues fused into a score, and the best boxes with their colours."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wildact.regions.objectness import cues
from wildact.regions.objectness.windows import Rectangles, Windows, distinct_best
from wildact.settings.stages import ObjectnessSettings

# The score is a product of powers of the cues, each taken relative to the frame's best window.
_APPEARANCE = (
    (cues.saliency, 0.8),
    (cues.colour_contrast, 0.6),
    (cues.edge_density, 1.2),
    (cues.straddling, 1.0),
)
_MOTION_POWER = 3.0
# Added to each cue, so that none can rule a window out alone.
_CUE_FLOOR = 0.05

# How actors are usually framed, as the mean and deviation of a Gaussian. Positions are shares of
# the picture's sides.
_LOG_AREA_SHARE = (-1.5, 2.0)
_LOG_UPRIGHTNESS = (0.9, 0.9)
_CENTRE = (0.5, 0.3)

_RGB_BINS = 4


@dataclass(frozen=True)
class Detections:
    """The best M windows of one frame.

    boxes: (M, 4) as x, y, width, height.
    scores: (M,) objectness, on a logarithmic scale.
    colours: (M, 64) square roots of RGB histograms, so that distance is Hellinger's.
    """

    boxes: NDArray[np.float32]
    scores: NDArray[np.float32]
    colours: NDArray[np.float16]


def detect(
    picture: NDArray[np.uint8],
    residual: NDArray[np.float32] | None,
    windows: Windows,
    settings: ObjectnessSettings,
) -> Detections:
    """`residual` is the flow without the camera's part, where motion is a cue."""
    scores = np.float32(settings.size_power) * np.log(windows.whole.areas)
    for cue, power in _APPEARANCE:
        scores += power * _log_share(cue(picture, windows))
    if residual is not None:
        scores += _MOTION_POWER * _log_share(cues.motion(residual, windows))
    if settings.framing:
        scores += _log_framing(windows.whole.boxes, *picture.shape[:2])
    rows = distinct_best(windows.whole.boxes, scores, settings.boxes, settings.box_overlap)
    best = windows.whole.take(rows)
    return Detections(best.boxes, scores[rows], _colours(picture, windows, best))


def _log_share(values: NDArray) -> NDArray[np.float32]:
    return np.log(np.maximum(values, 0) / max(values.max(), 1e-6) + _CUE_FLOOR)


def _log_framing(boxes: NDArray, picture_height: int, picture_width: int) -> NDArray[np.float32]:
    x, y, width, height = boxes.T
    terms = (
        (np.log(width * height / (picture_width * picture_height)), _LOG_AREA_SHARE),
        (np.log(height / width), _LOG_UPRIGHTNESS),
        ((x + width / 2) / picture_width, _CENTRE),
        ((y + height / 2) / picture_height, _CENTRE),
    )
    return -0.5 * np.square([(value - mean) / spread for value, (mean, spread) in terms]).sum(0)


def _colours(
    picture: NDArray[np.uint8], windows: Windows, chosen: Rectangles
) -> NDArray[np.float16]:
    red, green, blue = np.moveaxis(picture // (256 // _RGB_BINS), -1, 0)
    table = windows.count_table((red * _RGB_BINS + green) * _RGB_BINS + blue)
    counts = chosen.sums(table)
    colours = np.zeros((len(counts), _RGB_BINS**3), np.float16)
    colours[:, : counts.shape[1]] = np.sqrt(counts / chosen.areas[:, None])
    return colours
