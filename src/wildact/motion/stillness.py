"""The part of a fixed camera's picture in which anything happens."""

import cv2
import numpy as np
from numpy.typing import NDArray

# Grey levels, after averaging over 3 x 3 pixels, that are not noise; and that make an edge.
_CHANGE, _EDGE = 5, 16
# In pixels. The box has this margin, and its edges lie on a grid of this pitch.
_MARGIN = 16
# The camera is fixed if the box is at most this share of the picture, and of its edges.
_LARGEST = 0.6


def changed_box(first: NDArray[np.uint8], second: NDArray[np.uint8]) -> tuple[slice, slice] | None:
    """Rows and columns, which are empty if nothing changes. None if the camera may have moved."""
    smooth = cv2.blur(first, (3, 3))
    changed = cv2.absdiff(smooth, cv2.blur(second, (3, 3))) > _CHANGE
    x, y, width, height = cv2.boundingRect(changed.view(np.uint8))
    if not width:
        return slice(0), slice(0)
    rows, columns = (
        slice(max(low // _MARGIN - 1, 0) * _MARGIN, (1 - (low + side) // -_MARGIN) * _MARGIN)
        for low, side in ((y, height), (x, width))
    )
    if first[rows, columns].size > _LARGEST * first.size:
        return None
    # A pan over a blank wall changes only the actor, too.
    edges = cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > _EDGE
    fixed = np.count_nonzero(edges[rows, columns]) <= _LARGEST * np.count_nonzero(edges)
    return (rows, columns) if fixed else None
