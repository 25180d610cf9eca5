"""Histograms of space-time gradients on a lattice of cells (Kläser et al., BMVC 2008).

The picture is scaled until neighbouring pixels are the corners of one sub-block. Each sub-block
then votes once, and every descriptor that covers a cell reads the same histogram.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled

SUB_BLOCKS = 3  # along each side of a cell
# Added to a cell's norm, in grey levels per sub-block, so that noise is not raised to unit length.
NOISE_FLOOR = 2.0
# The stored value of a component of 1. More levels make larger files and no better words.
LEVELS = 31

_PHI = (1 + 5**0.5) / 2
_AXES = np.array(
    [(1, a, b) for a, b in product((1, -1), repeat=2)]
    + [np.roll((0, 1 / _PHI, sign * _PHI), -turn) for turn in range(3) for sign in (1, -1)],
    np.float32,
) / np.float32(3**0.5)

# Unit normals (x, y, t) of an icosahedron's faces; face k + 10 is opposite face k.
FACES = np.concatenate([_AXES, -_AXES])

# The cosine between neighbouring faces: a gradient along one normal votes for that face alone.
_NEIGHBOUR_COSINE = np.float32(5**0.5 / 3)


def reflected_faces(axis: int) -> NDArray[np.intp]:
    """(20,) the face that each becomes when x (0), y (1) or t (2) is reversed."""
    reflected = FACES.copy()
    reflected[:, axis] *= -1
    return (reflected @ FACES.T).argmax(axis=1)


_BACKWARD = reflected_faces(2)


def cell_histograms(
    before: NDArray[np.float32], after: NDArray[np.float32], time_weight: float
) -> NDArray[np.float32]:
    """(rows, columns, 20) mean votes of the sub-blocks in each cell, between two frames.

    The frames are (3 rows + 1, 3 columns + 1). `time_weight` multiplies the change per frame, to
    set it against the change per pixel.
    """
    height, width = before.shape
    cells = np.empty((height // SUB_BLOCKS, width // SUB_BLOCKS, len(FACES)), np.float32)
    _fill_cells(before, after, np.float32(time_weight), cells)
    return cells


def store_cells(
    histograms: NDArray[np.float32], still_weight: float
) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """Average (cells in time, steps, rows, columns, 20) histograms over steps, and normalise them.

    A histogram's still part is what it shares with itself played backward; the rest is motion.
    Returns the (cells in time, rows, columns, 20) stored values, with the still part weighted, and
    the (rows, columns) squared length of the motion.
    """
    along, _, rows, columns, faces = histograms.shape
    stored = np.empty((along, rows, columns, faces), np.uint8)
    motion = np.zeros((rows, columns), np.float32)
    _store(histograms.mean(axis=1), np.float32(still_weight), stored, motion)
    return stored, motion


@compiled(fastmath=True, error_model="numpy")
def _store(cells: NDArray, still_weight: np.float32, stored: NDArray, motion: NDArray) -> None:
    for t in range(cells.shape[0]):
        for row in range(cells.shape[1]):
            for column in range(cells.shape[2]):
                squares = moving_squares = np.float32(0)
                for face in range(len(FACES)):
                    squares += cells[t, row, column, face] * cells[t, row, column, face]
                gain = np.float32(1) / (np.sqrt(squares) + np.float32(NOISE_FLOOR))
                for face in range(len(FACES)):
                    votes = cells[t, row, column, face]
                    still = min(votes, cells[t, row, column, _BACKWARD[face]])
                    moving_squares += (votes - still) * (votes - still)
                    level = (votes - still + still_weight * still) * gain * np.float32(LEVELS)
                    stored[t, row, column, face] = np.int32(level + np.float32(0.5))
                motion[row, column] += moving_squares * gain * gain


@compiled(fastmath=True, error_model="numpy")
def _fill_cells(before: NDArray, after: NDArray, time_weight: np.float32, cells: NDArray) -> None:
    # A row of sub-blocks at a time, x innermost, so that the loops are vectorised.
    width = before.shape[1] - 1
    gradient = np.empty((5, width), np.float32)
    excess = np.empty((len(_AXES), width), np.float32)
    votes = np.empty((len(FACES), width), np.float32)
    for row in range(cells.shape[0]):
        votes.fill(0)
        for y in range(row * SUB_BLOCKS, (row + 1) * SUB_BLOCKS):
            _row_gradients(before[y : y + 2], after[y : y + 2], time_weight, gradient)
            _add_votes(gradient, excess, votes)
        for column in range(cells.shape[1]):
            for face in range(len(FACES)):
                total = np.float32(0)
                for x in range(SUB_BLOCKS):
                    total += votes[face, column * SUB_BLOCKS + x]
                cells[row, column, face] = total / np.float32(SUB_BLOCKS**2)


@compiled(fastmath=True, error_model="numpy")
def _row_gradients(before: NDArray, after: NDArray, time_weight: np.float32, out: NDArray) -> None:
    """Rows 0 to 2: the mean gradient between each sub-block's eight corners. Row 3: its length."""
    top, bottom, next_top, next_bottom = before[0], before[1], after[0], after[1]
    quarter = np.float32(0.25)
    for x in range(out.shape[1]):
        a, b, c, d = top[x], top[x + 1], bottom[x], bottom[x + 1]
        e, f, g, h = next_top[x], next_top[x + 1], next_bottom[x], next_bottom[x + 1]
        out[0, x] = ((b - a) + (d - c) + (f - e) + (h - g)) * quarter
        out[1, x] = ((c - a) + (d - b) + (g - e) + (h - f)) * quarter
        out[2, x] = ((e - a) + (f - b) + (g - c) + (h - d)) * quarter * time_weight
    for x in range(out.shape[1]):
        out[3, x] = np.sqrt(out[0, x] * out[0, x] + out[1, x] * out[1, x] + out[2, x] * out[2, x])


@compiled(fastmath=True, error_model="numpy")
def _add_votes(gradient: NDArray, excess: NDArray, votes: NDArray) -> None:
    """Share each gradient's length among the faces, by how far its cosine passes the threshold."""
    along_x, along_y, along_t = gradient[0], gradient[1], gradient[2]
    length, share = gradient[3], gradient[4]
    zero = np.float32(0)
    share.fill(1e-20)
    for axis in range(len(_AXES)):
        normal_x, normal_y, normal_t = _AXES[axis, 0], _AXES[axis, 1], _AXES[axis, 2]
        signed = excess[axis]
        for x in range(len(length)):
            projection = normal_x * along_x[x] + normal_y * along_y[x] + normal_t * along_t[x]
            over = max(abs(projection) - _NEIGHBOUR_COSINE * length[x], zero)
            share[x] += over
            signed[x] = over if projection > zero else -over
    for x in range(len(length)):
        share[x] = length[x] / share[x]
    for axis in range(len(_AXES)):
        signed, front, back = excess[axis], votes[axis], votes[axis + len(_AXES)]
        for x in range(len(length)):
            vote = signed[x] * share[x]
            front[x] += max(vote, zero)
            back[x] += max(-vote, zero)
