"""The look of the whole picture a few times a second: its edges at two sizes, and its colours.

Objects and places tell many actions apart, and tracks see only what moves.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.features import Extent, LocalFeatures
from wildact.features.tracks.histograms import (
    CELLS,
    DIRECTIONS,
    MIRRORED_DIRECTIONS,
    cell_sums,
    channel_columns,
    gradients,
    rooted,
    vote,
)
from wildact.motion.working import LATTICE, working_view
from wildact.settings.stages import WorkingSettings
from wildact.video.footage import Footage
from wildact.video.frames import read_frames

CHANNELS = {
    "texture": CELLS**2 * DIRECTIONS,
    "shape": CELLS**2 * DIRECTIONS,
    "colour": CELLS**2 * 6,
}

_FPS, _PATCHES = 3, 150
# Sides in working pixels, which the patches take in turn.
_SMALL, _LARGE = (12, 24, 36), (60, 90, 130)
# Steps by these shares of the picture's sides cover it evenly (Roberts' sequence).
_STEPS = np.array([0.7548776662, 0.5698402910])
# Lightness varies more than colour does, and says less.
_LAB_GAINS = np.array([0.4, 1, 1], np.float32)
_GREY = np.float32(128)


def describe(footage: Footage, working: WorkingSettings) -> Iterator[LocalFeatures]:
    view = working_view(footage, working)
    for frame in read_frames(footage, view, fps=_FPS, colour=True):
        numbers = frame.index * _PATCHES + np.arange(_PATCHES)
        points = numbers[:, None] * _STEPS % 1 * [view.width - 1, view.height - 1]
        x, y = view.to_source(*points.astype(np.float32).T)
        frames = np.full(_PATCHES, frame.index, np.int32)
        yield LocalFeatures(frames, x, y, _vectors(frame.left, points))


def mirror(features: LocalFeatures, extent: Extent) -> LocalFeatures:
    """The same features, as the left-right flipped clip would give them."""
    return features.mirrored(extent, features.vector.take(_MIRRORED_COLUMNS, axis=1))


def _vectors(picture: NDArray[np.uint8], points: NDArray) -> NDArray[np.uint8]:
    size = picture.shape[1] // LATTICE, picture.shape[0] // LATTICE
    edges = np.zeros((*size[::-1], DIRECTIONS), np.float32)
    vote(gradients(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)), edges, 0)
    lab = cv2.cvtColor(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2Lab)
    colours = lab.astype(np.float32)
    # Squares about grey stay small enough for sums in single precision.
    powers = np.dstack([colours, (colours - _GREY) ** 2, np.ones(size[::-1], np.float32)])
    texture, shape = (_cells(edges, points, sides) for sides in (_SMALL, _LARGE))
    sums = _cells(powers, points, _SMALL)
    means, squares = np.split(sums[..., :6] / np.maximum(sums[..., 6:], 1), 2, axis=-1)
    means = np.where(sums[..., 6:] > 0.5, means, _GREY)
    spreads = np.sqrt(np.maximum(squares - (means - _GREY) ** 2, 0))
    colour = np.concatenate([means * _LAB_GAINS, spreads], axis=-1)
    vectors = np.hstack([rooted(texture), rooted(shape), colour.reshape(len(points), -1)])
    return np.rint(vectors).clip(0, 255).astype(np.uint8)


def _cells(squares: NDArray, points: NDArray, sides: tuple[int, ...]) -> NDArray[np.float32]:
    summed = np.asarray(cv2.integral(squares, sdepth=cv2.CV_32F), np.float32)
    return cell_sums([summed], points[None], np.resize(sides, len(points)), np.ones((1, 1)))[:, 0]


def _mirrored_columns() -> NDArray[np.intp]:
    parts = channel_columns(CHANNELS)
    texture, shape, colour = (part.reshape(CELLS, CELLS, -1)[:, ::-1] for part in parts)
    turned = [edges[..., MIRRORED_DIRECTIONS] for edges in (texture, shape)]
    return np.concatenate([*turned, colour], axis=None)


_MIRRORED_COLUMNS = _mirrored_columns()
