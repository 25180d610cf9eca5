"""What a network is shown of a clip, and what the detector finds in it."""

import hashlib

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.settings.stages import PeopleSettings
from wildact.video.footage import Footage
from wildact.video.sampling import spread_frames
from wildact.video.viewport import Viewport, viewport

# Enough to fill a network's input with an actor who is a third of the picture's height.
_MAX_PIXELS = 1280 * 720
# More than a chunk's key frames.
_MOST_REMEMBERED = 1000

_detections: dict[tuple, tuple[NDArray, NDArray]] = {}


def detailed_view(footage: Footage, settings: PeopleSettings) -> Viewport:
    return viewport(footage.extent, max(_MAX_PIXELS, settings.pixels), enlarge=False)


def key_frames(footage: Footage, settings: PeopleSettings) -> NDArray[np.int32]:
    return np.unique(spread_frames(footage, settings.interval_seconds, 1))


def detect(picture: NDArray, seen: Viewport, settings: PeopleSettings) -> tuple[NDArray, NDArray]:
    """Boxes in the pixels of `seen`, and confidences. Close-ups and candidates share them."""
    from wildact.networks.detector import load_detector

    picture = resize(picture, seen.width, seen.height)
    if (key := (settings, picture.shape, hashlib.sha256(picture.data).digest())) not in _detections:
        if len(_detections) >= _MOST_REMEMBERED:
            del _detections[next(iter(_detections))]
        _detections[key] = load_detector(settings)(picture)
    return _detections[key]


def resize(picture: NDArray, width: int, height: int) -> NDArray:
    method = cv2.INTER_AREA if height < len(picture) else cv2.INTER_CUBIC
    return cv2.resize(picture, (width, height), interpolation=method)
