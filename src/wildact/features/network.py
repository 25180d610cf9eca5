"""A pretrained network's pooled embedding of each window of a clip, as a local feature."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.extras import require_networks
from wildact.core.features import LocalFeatures
from wildact.settings.stages import NetworkSettings, PeopleSettings, WorkingSettings
from wildact.video.footage import Footage
from wildact.video.frames import read_frames
from wildact.video.sampling import spread_frames
from wildact.video.viewport import Viewport, viewport

# Enough to fill the network's input with an actor who is a third of the picture's height.
_MAX_PIXELS = 1280 * 720
# A close-up's side, in the actor's longer sides; and at least, in the picture's shorter ones.
_MARGIN = 1.2
_CLOSEST = 1 / 3


def describe(
    footage: Footage, working: WorkingSettings, settings: NetworkSettings, people: PeopleSettings
) -> Iterator[LocalFeatures]:
    """For each window, a feature of the whole picture and one of the actor, each at its centre."""
    require_networks()
    from wildact.networks.embedder import load_embedder

    embed = load_embedder(settings)
    view = viewport(footage.extent, _MAX_PIXELS, enlarge=False)
    windows = spread_frames(footage, settings.window_seconds, embed.frames)
    middle = embed.frames // 2
    for numbers, pictures in zip(windows, _pictures(footage, view, windows), strict=True):
        boxes = np.array([[0, 0, view.width, view.height]])
        if settings.close_up:
            boxes = np.vstack([boxes, _close_up(pictures[middle], footage, people)])
        shots = [_squares(pictures, box, embed.side) for box in boxes]
        # The close-up is mirrored, so that the two views also differ in left and right.
        vectors = [embed(shots[0]), *(embed(shot[:, :, ::-1]) for shot in shots[1:])]
        x, y = view.to_source(*(boxes[:, :2] + (boxes[:, 2:] - 1) / 2).T)
        frames = np.full(len(boxes), numbers[middle], np.int32)
        yield LocalFeatures(frames, x.astype(np.float32), y.astype(np.float32), np.stack(vectors))


def _pictures(footage: Footage, view: Viewport, windows: NDArray) -> Iterator[list[NDArray]]:
    frames = read_frames(footage, view, only=windows.ravel(), colour=True)
    frame = next(frames)
    for numbers in windows:
        pictures = []
        for number in numbers:
            if frame.index < number:
                frame = next(frames)
            pictures.append(frame.left)
        yield pictures


def _close_up(picture: NDArray[np.uint8], footage: Footage, people: PeopleSettings) -> NDArray:
    """A square around the most prominent detection; with none, the whole picture."""
    from wildact.networks.detector import load_detector

    size = np.array(picture.shape[1::-1])
    seen = viewport(footage.extent, people.pixels)
    boxes, confidences = load_detector(people)(_resize(picture, seen.width, seen.height))
    prominence = (
        (confidences > people.confidence) * confidences * np.sqrt(boxes[:, 2:].prod(axis=1))
    )
    if not prominence.any():
        return np.array([0, 0, *size])
    corner, sides = boxes[prominence.argmax()].reshape(2, 2) * size / [seen.width, seen.height]
    square = np.minimum(max(_MARGIN * sides.max(), _CLOSEST * size.min()), size)
    corner = np.clip(corner + (sides - square) / 2, 0, size - square)
    return np.array([*corner, *np.ceil(square)], int)


def _squares(pictures: list[NDArray], box: NDArray, side: int) -> NDArray[np.uint8]:
    """The box is squeezed into the network's square: trimming it could cut the actor out."""
    x, y, width, height = box
    return np.stack([_resize(p[y : y + height, x : x + width], side, side) for p in pictures])


def _resize(picture: NDArray, width: int, height: int) -> NDArray:
    method = cv2.INTER_AREA if height < len(picture) else cv2.INTER_CUBIC
    return cv2.resize(picture, (width, height), interpolation=method)
