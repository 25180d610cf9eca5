"""Dense HOG3D (Kläser et al., BMVC 2008), as sampled by Wang et al. (BMVC 2009).

A descriptor is a cuboid of 3 × 4 × 4 cells (t, y, x), each a histogram over 20 directions.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from wildact.features.hog3d_cells import FACES, SUB_BLOCKS, cell_histograms
from wildact.features.local import Extent, LocalFeatures
from wildact.settings.hog3d import Hog3dSettings
from wildact.settings.working import WorkingSettings
from wildact.video.footage import Footage
from wildact.video.frames import Frame, read_frames
from wildact.video.viewport import viewport

CELLS_ALONG, CELLS_ACROSS = 3, 4
_SHAPE = (CELLS_ALONG, CELLS_ACROSS, CELLS_ACROSS, len(FACES))
CHANNELS = {"hog3d": int(np.prod(_SHAPE))}

# Added to a cell's norm, in grey levels per sub-block, so that noise is not raised to unit length.
NOISE_FLOOR = 2.0
# The stored value of a component of 1.
LEVELS = 31

_SCALE_STEP = 2**0.5


@dataclass(frozen=True)
class Lattice:
    """The cells of one scale: a whole number of strides, centred in the picture."""

    size: tuple[int, int]  # the width and height that the picture is scaled to
    crop: tuple[slice, slice]  # the rows and columns of it that are corners of sub-blocks
    sub_block_px: float
    x: NDArray[np.float32]  # (N,) centres of the cuboids, in working pixels
    y: NDArray[np.float32]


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
    frames: Iterable[Frame], lattices: Sequence[Lattice], fps: float, settings: Hog3dSettings
) -> Iterator[LocalFeatures]:
    """Descriptors of evenly spaced grey frames, placed in those frames' own pixels."""
    lengths = [CELLS_ALONG * frames for frames in settings.cell_frames]
    recent: deque[_Step] = deque(maxlen=max(lengths))
    for count, step in enumerate(_steps(frames, lattices, fps / settings.speed_px), start=1):
        recent.append(step)
        for length in lengths:
            if count >= length and (count - length) % settings.stride_frames == 0:
                yield _cuboids(list(recent)[-length:], lattices, settings.stride_cells)
    if len(recent) < (length := min(lengths)):
        stretched = [recent[(2 * n + 1) * len(recent) // (2 * length)] for n in range(length)]
        yield _cuboids(stretched, lattices, settings.stride_cells)


def mirror(features: LocalFeatures, extent: Extent) -> LocalFeatures:
    """The features of the clip flipped left to right."""
    x = (2 * extent.x + extent.width - 1 - features.x).astype(np.float32)
    return LocalFeatures(features.frame, x, features.y, features.vector.take(_MIRRORED, axis=1))


def plan_lattices(width: int, height: int, settings: Hog3dSettings) -> list[Lattice]:
    """A lattice for each scale that fits the picture; the first is shrunk to fit if need be."""
    side = CELLS_ACROSS * SUB_BLOCKS
    largest = min(width, height) / (side + 1)
    smallest = min(settings.smallest_px / side, largest)
    sizes = smallest * _SCALE_STEP ** np.arange(settings.scales)
    return [
        _lattice(width, height, float(size), settings.stride_cells)
        for size in sizes[sizes <= largest]
    ]


def _lattice(width: int, height: int, sub_block_px: float, stride_cells: int) -> Lattice:
    scaled_width, columns, x = _lay_out(width, sub_block_px, stride_cells)
    scaled_height, rows, y = _lay_out(height, sub_block_px, stride_cells)
    x, y = (grid.ravel().astype(np.float32) for grid in np.meshgrid(x, y))
    return Lattice((scaled_width, scaled_height), (rows, columns), sub_block_px, x, y)


def _lay_out(pixels: int, sub_block_px: float, stride_cells: int) -> tuple[int, slice, NDArray]:
    """Along one axis: the scaled length, the part of it in use, and the cuboids' centres."""
    side, stride = CELLS_ACROSS * SUB_BLOCKS, stride_cells * SUB_BLOCKS
    room = max(pixels / sub_block_px - (side + 1), 0)
    strides = int(room + 0.5) // stride
    corners = side + 1 + strides * stride
    # Equal margins make the lattice its own mirror image.
    margin = max(round((room - strides * stride) / 2), 0)
    scaled = corners + 2 * margin
    centres = margin + side / 2 + stride * np.arange(strides + 1)
    return scaled, slice(margin, margin + corners), (centres + 0.5) * pixels / scaled - 0.5


def sub_block_corners(grey: NDArray, lattices: Sequence[Lattice]) -> list[NDArray[np.float32]]:
    """The picture as each lattice samples it. Each scale is made from the one before."""
    level = grey.astype(np.float32)
    blur = 0.5 * max(lattices[0].sub_block_px ** 2 - 1, 0.01) ** 0.5
    level = cv2.GaussianBlur(level, (2 * round(2 * blur) + 1,) * 2, blur)
    corners = []
    for lattice in lattices:
        level = cv2.resize(level, lattice.size, interpolation=cv2.INTER_LINEAR)
        corners.append(np.ascontiguousarray(level[lattice.crop]))
    return corners


def _steps(
    frames: Iterable[Frame], lattices: Sequence[Lattice], frames_per_px: float
) -> Iterator[_Step]:
    pyramids = ((frame.index, sub_block_corners(frame.left, lattices)) for frame in frames)
    start, before = next(pyramids)
    # A clip of one frame is taken as still.
    end, after = next(pyramids, (start, before))
    while True:
        cells = [
            cell_histograms(first, second, frames_per_px * lattice.sub_block_px)
            for first, second, lattice in zip(before, after, lattices, strict=True)
        ]
        yield _Step(start, end, cells)
        if (following := next(pyramids, None)) is None:
            return
        (start, before), (end, after) = (end, after), following


def _cuboids(steps: Sequence[_Step], lattices: Sequence[Lattice], stride: int) -> LocalFeatures:
    """The descriptors that span exactly these steps."""
    parts = []
    for scale, lattice in enumerate(lattices):
        stack = np.stack([step.cells[scale] for step in steps])
        cells = _normalise(stack.reshape(CELLS_ALONG, -1, *stack.shape[1:]).mean(axis=1))
        windows = sliding_window_view(cells, _SHAPE)[0, ::stride, ::stride, 0]
        frame = np.full(len(lattice.x), (steps[0].start + steps[-1].end) // 2, np.int32)
        parts.append(LocalFeatures(frame, lattice.x, lattice.y, windows.reshape(len(frame), -1)))
    return LocalFeatures.concatenate(parts)


def _normalise(cells: NDArray[np.float32]) -> NDArray[np.uint8]:
    norms = np.sqrt(np.einsum("...k,...k", cells, cells))[..., None]
    return np.rint(cells * (LEVELS / (norms + NOISE_FLOOR))).astype(np.uint8)


def _mirrored_order() -> NDArray[np.intp]:
    faces = (FACES * (-1, 1, 1) @ FACES.T).argmax(axis=1)
    return np.arange(CHANNELS["hog3d"]).reshape(_SHAPE)[:, :, ::-1][..., faces].ravel()


_MIRRORED = _mirrored_order()
