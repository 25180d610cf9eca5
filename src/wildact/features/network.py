"""A pretrained network's pooled embedding of each window of a clip, as a local feature."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from wildact.core.extras import require_networks
from wildact.core.features import LocalFeatures
from wildact.networks.looking import detailed_view, detect, key_frames, resize
from wildact.settings.stages import NetworkSettings, PeopleSettings, WorkingSettings
from wildact.video.footage import Footage
from wildact.video.frames import read_frames
from wildact.video.sampling import nearest, spread_frames
from wildact.video.viewport import Viewport, viewport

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
    view = detailed_view(footage, people)
    windows = spread_frames(footage, settings.window_seconds, embed.frames)
    middles = searched = windows[:, embed.frames // 2]
    if settings.close_up and settings.at_key_frames:
        keys = key_frames(footage, people)
        searched = keys[nearest(keys.astype(float), middles.astype(float))]
    shown = _pictures(footage, view, np.column_stack([windows, searched]))
    for middle, (*pictures, key) in zip(middles, shown, strict=True):
        boxes = np.array([[0, 0, view.width, view.height]])
        if settings.close_up:
            boxes = np.vstack([boxes, _close_up(key, footage, people)])
        shots = [_squares(pictures, box, embed.side) for box in boxes]
        # The close-up is mirrored, so that the two views also differ in left and right.
        vectors = [embed(shots[0]), *(embed(shot[:, :, ::-1]) for shot in shots[1:])]
        x, y = view.to_source(*(boxes[:, :2] + (boxes[:, 2:] - 1) / 2).T)
        frames = np.full(len(boxes), middle, np.int32)
        yield LocalFeatures(frames, x.astype(np.float32), y.astype(np.float32), np.stack(vectors))


def _pictures(footage: Footage, view: Viewport, windows: NDArray) -> Iterator[list[NDArray]]:
    """Those of each row of frames. No row begins before the one above it."""
    frames = read_frames(footage, view, only=windows.ravel(), colour=True)
    held: dict[int, NDArray] = {}
    for numbers in windows.tolist():
        held = {number: picture for number, picture in held.items() if number >= min(numbers)}
        while max(numbers) not in held:
            frame = next(frames)
            held[frame.index] = frame.left
        yield [held[number] for number in numbers]


def _close_up(picture: NDArray[np.uint8], footage: Footage, people: PeopleSettings) -> NDArray:
    """A square around the most prominent detection; with none, the whole picture."""
    size = np.array(picture.shape[1::-1])
    seen = viewport(footage.extent, people.pixels)
    boxes, confidences = detect(picture, seen, people)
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
    return np.stack([resize(p[y : y + height, x : x + width], side, side) for p in pictures])
