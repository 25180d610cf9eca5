"""How much a picture differs from the background, whatever the light does."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

type Picture = NDArray[np.uint8]

# The light is measured on a grid of about so many cells, as the median over a square of them.
_LIGHT_CELLS, _LIGHT_SQUARE = 768, 15
_LEVELS_AN_E = 48


def median_picture(pictures: Sequence[Picture]) -> Picture:
    """For each pixel. Found bit by bit, which is many times as fast as sorting."""
    found = np.zeros_like(pictures[0])
    rank = round((len(pictures) - 1) / 2)
    for bit in (128, 64, 32, 16, 8, 4, 2, 1):
        trial, below = found + np.uint8(bit), np.zeros_like(found)
        for picture in pictures:
            below += (picture < trial).view(np.uint8)
        found += (below <= rank).view(np.uint8) * np.uint8(bit)
    return found


def grey(picture: Picture) -> Picture:
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY))


@lru_cache(maxsize=32)
def disc(diameter: float) -> Picture:
    side = max(round((diameter - 1) / 2), 0) * 2 + 1
    return np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)))


def edges(picture: Picture) -> Picture:
    return np.asarray(cv2.morphologyEx(grey(picture), cv2.MORPH_GRADIENT, disc(3)))


def parts(mask: NDArray, least: float) -> list[NDArray[np.float32]]:
    """The (N, 2) pixels of each connected part that has at least so many."""
    x, y, width, height = cv2.boundingRect(mask := mask.view(np.uint8))
    if not width:
        return []
    # Labelling takes 2 x 2 pixels at a time, and its order depends on where those begin.
    around = np.ascontiguousarray(mask[y - y % 2 : y + height, x - x % 2 : x + width])
    places = np.flatnonzero(around.view(bool))
    labels: NDArray = cv2.connectedComponents(around)[1].take(places)
    rows, columns = np.divmod(places[np.argsort(labels, kind="stable")], around.shape[1])
    pixels = np.stack([columns + (x - x % 2), rows + (y - y % 2)], axis=1, dtype=np.float32)
    ends = np.cumsum(areas := np.bincount(labels)[1:])
    return [pixels[ends[n] - areas[n] : ends[n]] for n in np.flatnonzero(areas >= least)]


def local_median(picture: NDArray, side: int) -> Picture:
    """Mirrored at the edges, where a subject in a corner would otherwise be the majority."""
    margin = side // 2
    padded = cv2.copyMakeBorder(picture, margin, margin, margin, margin, cv2.BORDER_REFLECT)
    return np.asarray(cv2.medianBlur(padded, side)[margin:-margin, margin:-margin])


class Lighting:
    """Gives RGB pictures the light of the `background`, as it varies slowly across them."""

    def __init__(self, background: Picture) -> None:
        height, width = background.shape[:2]
        zoom = (_LIGHT_CELLS / (height * width)) ** 0.5
        self._size, self._grid = (width, height), [max(round(zoom * n), 2) for n in (width, height)]
        self._logs = self._coarse(background)

    def __call__(self, picture: Picture) -> Picture:
        levels = _LEVELS_AN_E * (self._logs - self._coarse(picture)) + 128.5
        usual = local_median(levels.clip(0, 255).astype(np.uint8), _LIGHT_SQUARE)
        if usual.min() >= 127 and usual.max() <= 129:
            return picture
        gains = np.exp((usual.astype(np.float32) - 128) / _LEVELS_AN_E)
        return np.asarray(cv2.multiply(picture, cv2.resize(gains, self._size), dtype=cv2.CV_8U))

    def _coarse(self, picture: Picture) -> NDArray[np.float32]:
        fine = cv2.resize(picture, [4 * n for n in self._grid], interpolation=cv2.INTER_NEAREST)
        small = cv2.resize(fine, self._grid, interpolation=cv2.INTER_AREA)
        return np.log(small.astype(np.float32) + 4)


def contrast(picture: Picture, background: Picture, polarity: int = 0) -> Picture:
    """(H, W), in the colour that differs most. `polarity` 1 counts only lighter, -1 only darker."""
    pair = (picture, background) if polarity > 0 else (background, picture)
    red, green, blue = cv2.split(cv2.subtract(*pair) if polarity else cv2.absdiff(*pair))
    return np.asarray(cv2.max(cv2.max(red, green), blue))


def beyond(contrasts: Picture, level: int) -> NDArray[np.float32]:
    """The square of how far each exceeds the level."""
    return np.asarray(
        cv2.LUT(contrasts, np.square(np.arange(-level, 256 - level).clip(0), dtype="f4"))
    )
