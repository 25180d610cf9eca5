"""Dense HOG3D (Kläser et al., BMVC 2008), on a grid of cuboids as in Wang et al. (BMVC 2009).

A descriptor is a cuboid of 3 × 4 × 4 cells (t, y, x), each a histogram over 20 directions. Three
settings go beyond those papers, to stress the actor's motion over the scene's look: `stabilise`,
`still_weight` and `sample_share`.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from wildact.core.features import Extent, LocalFeatures
from wildact.features.hog3d_cells import FACES, cell_histograms, reflected_faces, store_cells
from wildact.features.hog3d_lattice import (
    CELLS_ACROSS,
    CELLS_ALONG,
    CuboidGrid,
    corner_pairs,
    plan_lattices,
    rescaling,
    smoothed,
)
from wildact.motion.camera import fit_camera
from wildact.motion.dense import dense_flow
from wildact.settings.stages import Hog3dSettings, WorkingSettings
from wildact.video.footage import Footage
from wildact.video.frames import Frame, read_frames
from wildact.video.viewport import viewport

_SHAPE = (CELLS_ALONG, CELLS_ACROSS, CELLS_ACROSS, len(FACES))
CHANNELS = {"hog3d": int(np.prod(_SHAPE))}

_MIRRORED = np.arange(CHANNELS["hog3d"]).reshape(_SHAPE)[:, :, ::-1, reflected_faces(0)].ravel()
# Added to each cuboid's motion, so that a still picture is sampled evenly.
_LEAST_MOTION = 1e-4


@dataclass(frozen=True)
class _Step:
    """From one frame to the next: the source's frame numbers, and the cells of each lattice."""

    start: int
    end: int
    cells: list[NDArray[np.float32]]


def describe(
    footage: Footage, working: WorkingSettings, settings: Hog3dSettings
) -> Iterator[LocalFeatures]:
    """The clip's descriptors, a few frames at a time. Every clip gives some."""
    view = viewport(footage.extent, working.pixels)
    lattices = plan_lattices(view.width, view.height, settings)
    frames = read_frames(footage, view, fps=working.fps, even=True)
    for features in describe_frames(frames, lattices, working.fps, settings):
        x, y = view.to_source(features.x, features.y)
        yield LocalFeatures(
            features.frame, x.astype(np.float32), y.astype(np.float32), features.vector
        )


def describe_frames(
    frames: Iterable[Frame], lattices: Sequence[CuboidGrid], fps: float, settings: Hog3dSettings
) -> Iterator[LocalFeatures]:
    """Descriptors of evenly spaced grey frames, placed in those frames' own pixels."""
    lengths = [CELLS_ALONG * frames for frames in settings.cell_frames]
    recent: deque[_Step] = deque(maxlen=max(lengths))
    for count, step in enumerate(_steps(frames, lattices, fps, settings), start=1):
        recent.append(step)
        for length in lengths:
            if count >= length and (count - length) % settings.stride_frames == 0:
                yield _cuboids(list(recent)[-length:], lattices, settings)
    if len(recent) < (length := min(lengths)):
        stretched = [recent[(2 * n + 1) * len(recent) // (2 * length)] for n in range(length)]
        yield _cuboids(stretched, lattices, settings)


def mirror(features: LocalFeatures, extent: Extent) -> LocalFeatures:
    """The features of the clip flipped left to right."""
    return features.mirrored(extent, features.vector.take(_MIRRORED, axis=1))


def _steps(
    frames: Iterable[Frame], lattices: Sequence[CuboidGrid], fps: float, settings: Hog3dSettings
) -> Iterator[_Step]:
    pictures = ((frame, smoothed(frame.left, lattices[0])) for frame in frames)
    opening = list(islice(pictures, 2))
    # A lone frame is paired with itself, as a still clip.
    for (frame, before), (following, after) in pairwise(chain([opening[0], opening[-1]], pictures)):
        camera = _camera(frame.left, following.left) if settings.stabilise else np.eye(3)
        cells = [
            cell_histograms(*pair, lattice.sub_block_px * fps / settings.speed_px)
            for pair, lattice in zip(
                corner_pairs(before, after, camera, lattices), lattices, strict=True
            )
        ]
        yield _Step(frame.index, following.index, cells)


def _camera(before: NDArray[np.uint8], after: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Fitted at half size, which takes under half the time and differs by a tenth of a pixel."""
    full = before.shape[::-1]
    half = ((full[0] + 1) // 2, (full[1] + 1) // 2)
    first: NDArray = cv2.resize(before, half, interpolation=cv2.INTER_AREA)
    second: NDArray = cv2.resize(after, half, interpolation=cv2.INTER_AREA)
    camera = fit_camera(dense_flow(first, second, "coarse"), first)
    return rescaling(half, full) @ camera @ rescaling(full, half)


def _cuboids(
    steps: Sequence[_Step], lattices: Sequence[CuboidGrid], settings: Hog3dSettings
) -> LocalFeatures:
    """The descriptors that span exactly these steps."""
    stride = settings.stride_cells
    windows, motions = [], []
    for scale in range(len(lattices)):
        stack = np.stack([step.cells[scale] for step in steps])
        cells, motion = store_cells(
            stack.reshape(CELLS_ALONG, -1, *stack.shape[1:]), settings.still_weight
        )
        windows.append(sliding_window_view(cells, _SHAPE)[0, ::stride, ::stride, 0])
        summed = cv2.boxFilter(motion, -1, (CELLS_ACROSS, CELLS_ACROSS), anchor=(0, 0))
        motions.append(summed[: 1 - CELLS_ACROSS : stride, : 1 - CELLS_ACROSS : stride].ravel())

    kept = _sample(np.concatenate(motions), settings.sample_share)
    by_scale = np.split(kept, np.cumsum([len(motion) for motion in motions[:-1]], dtype=int))
    vectors = [
        grid[rows.reshape(grid.shape[:2])] for grid, rows in zip(windows, by_scale, strict=True)
    ]
    return LocalFeatures(
        np.full(kept.sum(), (steps[0].start + steps[-1].end) // 2, np.int32),
        np.concatenate([lattice.x for lattice in lattices])[kept],
        np.concatenate([lattice.y for lattice in lattices])[kept],
        np.concatenate(vectors).reshape(-1, CHANNELS["hog3d"]),
    )


def _sample(motion: NDArray[np.float32], share: float | None) -> NDArray[np.bool_]:
    """Systematic sampling in proportion to motion. A cuboid drawn twice is kept once."""
    if share is None:
        return np.ones(len(motion), bool)
    totals = np.cumsum(motion + _LEAST_MOTION, dtype=np.float64)
    draws = max(round(share * len(motion)), 1)
    kept = np.zeros(len(motion), bool)
    kept[np.searchsorted(totals, (np.arange(draws) + 0.5) * (totals[-1] / draws))] = True
    return kept
