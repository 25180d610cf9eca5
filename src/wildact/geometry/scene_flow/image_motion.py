"""Where each node goes in the next left picture.

The camera's motion and the depth explain the background, also where it leaves the picture. Optical
flow (Kroeger et al. 2016) is computed only round what they fail to explain, and at full resolution.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.geometry.scene_flow.lattice import transform
from wildact.geometry.scene_flow.views import View

# A node has changed if its picture differs by more than a slip of this many nodes would cause.
_SLIP_NODES = 0.12
_MIN_BLOB_NODES = 20
_MARGIN_NODES = 5
# DIS needs room for its pyramid.
_MIN_BOX_PX = 32
_MIN_MOTION_PX = 0.2
# Free motion must leave less than this share of the mismatch that the static scene leaves.
_BETTER = 0.8
# A match is good if what is left is under the noise plus this share of the local contrast.
_GOOD_MATCH = 0.5

Box = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class ImageMotion:
    """For each node. flow: (rows, columns, 2), in rectified pixels.

    rigid: (rows, columns, 3), the change in x, y and parallax if the point were static.
    moving: where the flow is not the static scene's. followed: where it matches the next frame.
    """

    flow: NDArray[np.float32]
    rigid: NDArray[np.float32]
    moving: NDArray[np.bool_]
    followed: NDArray[np.bool_]


def image_motion(view: View, following: View, camera: NDArray, expected: NDArray) -> ImageMotion:
    """`expected` is (rows, columns, 2): each node's own motion in the step before."""
    lattice = view.lattice
    points = cv2.merge([lattice.pixels, view.parallax])
    rigid = transform(lattice.warp(camera), points) - points
    static_flow = _first_two(rigid)
    static_error = _mismatch(view, following, static_flow)
    noise = max(float(np.median(static_error[::4, ::4])), 1.0)
    contrast = _contrast(view.coarse)
    changed = _blobs(static_error > 2 * noise + _SLIP_NODES * contrast)

    flow = static_flow.copy()
    guess = static_flow + expected
    for box in _boxes(changed, _MIN_BOX_PX // lattice.step):
        flow[box] = _optical_flow(view, following, box, guess[box])
    error = _mismatch(view, following, flow)
    own = cv2.magnitude(*cv2.split(flow - static_flow))
    moving = changed & (own > _MIN_MOTION_PX) & (error < _BETTER * static_error)
    cv2.copyTo(static_flow, (~moving).view(np.uint8), flow)

    height, width = view.left.shape
    inside = cv2.inRange(lattice.pixels + flow, (-1, -1), (width, height)) > 0
    good = np.where(moving, error, static_error) < 3 * noise + _GOOD_MATCH * contrast
    return ImageMotion(flow, rigid, moving, inside & good)


def _first_two(channels: NDArray) -> NDArray:
    return cv2.merge(cv2.split(channels)[:2])


def _mismatch(view: View, following: View, flow: NDArray) -> NDArray[np.float32]:
    """The local mean difference between the coarse picture and the next one, drawn back by flow."""
    target = (view.lattice.pixels + flow) / view.lattice.step
    drawn = cv2.remap(following.coarse, target, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return cv2.boxFilter(cv2.absdiff(view.coarse, drawn), cv2.CV_32F, (3, 3))


def _contrast(picture: NDArray) -> NDArray[np.float32]:
    """The local mean gradient, in grey levels a node."""
    gradients = (cv2.Sobel(picture, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    return cv2.blur(cv2.magnitude(*gradients), (3, 3))


def _blobs(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Drop specks, and grow what is left over the plain patches that show no change."""
    solid = cv2.medianBlur(mask.view(np.uint8), 3)
    cv2.filterSpeckles(solid, 0, _MIN_BLOB_NODES, 0)
    return cv2.dilate(solid, np.ones((7, 7), np.uint8)).view(bool)


def _boxes(mask: NDArray[np.bool_], least: int) -> list[Box]:
    """Boxes round the blobs, with a margin, joined until none overlap."""
    cover = mask.astype(np.uint8)
    margin, count = _MARGIN_NODES, -1
    while True:
        outlines, _ = cv2.findContours(cover, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        boxes = [
            (
                _span(y, height, margin, least, len(mask)),
                _span(x, width, margin, least, len(mask.T)),
            )
            for x, y, width, height in map(cv2.boundingRect, outlines)
        ]
        if len(boxes) == count:
            return boxes
        for box in boxes:
            cover[box] = 1
        margin, count = 0, len(boxes)


def _span(start: int, length: int, margin: int, least: int, limit: int) -> slice:
    wanted = min(max(length + 2 * margin, least), limit)
    first = min(max(start - (wanted - length) // 2, 0), limit - wanted)
    return slice(first, first + wanted)


def _optical_flow(view: View, following: View, box: Box, guess: NDArray) -> NDArray[np.float32]:
    """Flow at the box's nodes. The second crop follows the box, so that little leaves it."""
    step = view.lattice.step
    rows, columns = guess.shape[:2]
    size = (max(columns * step, _MIN_BOX_PX), max(rows * step, _MIN_BOX_PX))
    corner = np.array([box[1].start, box[0].start]) * step
    limit = np.array(view.left.shape[::-1])
    offset = np.clip(np.rint(np.median(guess[::4, ::4], axis=(0, 1))), -corner, limit - corner - 1)
    centre = corner + (np.array(size) - 1) / 2
    first = cv2.getRectSubPix(view.left, size, tuple(centre))
    second = cv2.getRectSubPix(following.left, size, tuple(centre + offset))
    start = cv2.resize(guess - offset.astype(np.float32), size, interpolation=cv2.INTER_NEAREST)
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    solver.setFinestScale(0)
    solver.setGradientDescentIterations(8)
    solver.setVariationalRefinementIterations(2)
    flow = solver.calc(first, second, start)
    return flow[: rows * step : step, : columns * step : step] + offset.astype(np.float32)
