"""Each subject's look and flow, in a picture centred on it, turned with it and scaled to it.

So a mouse of 40 pixels gets as much detail as a person who fills the view.
"""

from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.features import LocalFeatures
from wildact.core.subjects import Subjects
from wildact.features.measures import at_subjects
from wildact.motion.dense import dense_flow, magnitude
from wildact.settings.stages import WorkingSettings
from wildact.video.footage import Footage
from wildact.video.frames import read_frames
from wildact.video.viewport import Viewport, viewport

# Pixels of a close-up's side and of a body's length in it, and cells along a side.
_SIDE, _LENGTH, _CELLS = 48, 28, 4
_ANGLES = np.arange(4) * np.pi / 4
_CHANNELS = {"close_up": _CELLS**2 * (len(_ANGLES) + 4)}
# In grey levels, and in body lengths a second: less is noise.
_FAINT, _SLOW = 2.0, 0.1


def describe(
    footage: Footage, subjects: Subjects, working: WorkingSettings
) -> tuple[dict[str, int], Iterator[LocalFeatures]]:
    return _CHANNELS, _features(footage, subjects, working) if subjects.seen.any() else iter(())


def _features(
    footage: Footage, subjects: Subjects, working: WorkingSettings
) -> Iterator[LocalFeatures]:
    area = footage.extent.width * footage.extent.height
    view = viewport(footage.extent, round(area * (_LENGTH / subjects.size) ** 2), enlarge=False)
    fps = max(working.fps, 2 / footage.times[-1])
    for frame, following in pairwise(read_frames(footage, view, fps=fps)):
        place, seconds = int(frame.index - footage.frames[0]), following.time - frame.time
        if len(owners := np.flatnonzero(subjects.seen[:, place])):
            vectors = []
            for owner in owners.tolist():
                now, then = (_cut(f.left, view, subjects, owner, place) for f in (frame, following))
                vectors.append(_vector(now, then, seconds))
            yield at_subjects(subjects, owners, np.full(len(owners), place), np.array(vectors))


def _cut(picture: NDArray, view: Viewport, subjects: Subjects, owner: int, place: int) -> NDArray:
    """The subject faces right in it."""
    turn = np.exp(1j * subjects.headings[owner, place]) * subjects.size / view.scale[0] / _LENGTH
    corner = (
        complex(*view.from_source(*subjects.centres[owner, place]))
        - turn * (1 + 1j) * (_SIDE - 1) / 2
    )
    matrix = np.array([[turn.real, -turn.imag, corner.real], [turn.imag, turn.real, corner.imag]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(
        picture, matrix, (_SIDE, _SIDE), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )


def _vector(picture: NDArray, following: NDArray, seconds: float) -> NDArray[np.float16]:
    across, down = (cv2.Sobel(picture, cv2.CV_32F, *axis, scale=1 / 8) for axis in ((1, 0), (0, 1)))
    edges = np.abs(across[..., None] * np.cos(_ANGLES) + down[..., None] * np.sin(_ANGLES))
    strength = magnitude(across, down)
    level = strength.mean() + _FAINT
    edges = _pooled(edges**4 / (strength[..., None] ** 3 + 1e-3)) / level
    flow = dense_flow(picture, following, "medium") / (_LENGTH * seconds * _SLOW)
    change = cv2.absdiff(picture, following) / (level * seconds * _LENGTH * _SLOW)
    motion = np.arcsinh(_pooled(np.dstack([flow, magnitude(*cv2.split(flow)), change]))) / 3
    return _unsided(np.dstack([np.sqrt(edges), motion])).astype(np.float16)


def _pooled(maps: NDArray) -> NDArray:
    return cv2.resize(maps.astype(np.float32), (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)


def _unsided(cells: NDArray) -> NDArray:
    """What the body's two sides have in common, and how much they differ."""
    left, right = cells[: _CELLS // 2], cells[::-1][: _CELLS // 2][..., [0, 3, 2, 1, 4, 5, 6, 7]]
    right[..., 5] *= -1
    return np.append(left + right, np.abs(left - right))
