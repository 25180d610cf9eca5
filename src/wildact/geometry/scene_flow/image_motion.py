"""Where each node goes in the next left picture.

The camera's motion and the depth explain the background, also where it leaves the picture. Optical
flow (Kroeger et al. 2016) is computed only round what they fail to explain.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.geometry.scene_flow.lattice import Lattice, transform
from wildact.geometry.scene_flow.views import RectifiedView
from wildact.motion.dense import magnitude

# A node has changed if its picture differs by more than a slip of this many nodes would cause.
_SLIP_NODES = 0.12
_MIN_BLOB_NODES = 20
_MARGIN_NODES = 5
# DIS needs room for its pyramid.
_MIN_BOX_NODES = 20
_MIN_MOTION_PX = 0.2
# Free motion must leave less than this share of the mismatch that the static scene leaves.
_BETTER = 0.8
# A match is good if what is left is under the noise plus this share of the local contrast.
_GOOD_MATCH = 0.5

_PLAIN_PATCH = np.ones((7, 7), np.uint8)

type Box = tuple[slice, slice]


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


def image_motion(
    view: RectifiedView, following: RectifiedView, camera: NDArray, expected: NDArray
) -> ImageMotion:
    """`expected` is (rows, columns, 2): each node's own motion in the step before."""
    lattice = view.lattice
    points = cv2.merge([lattice.pixels, view.parallax])
    rigid = transform(lattice.warp(camera), points) - points
    static_flow = _first_two(rigid)
    static_error = _mismatch(view, following, static_flow)
    noise = max(float(np.median(static_error[::4, ::4])), 1.0)
    contrast = _contrast(view.coarse)
    in_view = _in_view(lattice, static_flow)
    changed = _blobs(in_view & (static_error > 2 * noise + _SLIP_NODES * contrast)) & in_view

    flow = static_flow.copy()
    guess = static_flow + expected
    for box in _boxes(changed):
        flow[box] = _optical_flow(view, following, box, guess[box])
    error = _mismatch(view, following, flow)
    own = magnitude(*cv2.split(flow - static_flow))
    moving = changed & (own > _MIN_MOTION_PX) & (error < _BETTER * static_error)
    # A plain patch matches either way, and goes with what surrounds it.
    enclosed = cv2.morphologyEx(moving.view(np.uint8), cv2.MORPH_CLOSE, _PLAIN_PATCH).view(bool)
    moving |= enclosed & (own > _MIN_MOTION_PX) & (error < static_error + noise)
    cv2.copyTo(static_flow, (~moving).view(np.uint8), flow)

    good = np.where(moving, error, static_error) < 3 * noise + _GOOD_MATCH * contrast
    return ImageMotion(flow, rigid, moving, in_view & good)


def _in_view(lattice: Lattice, flow: NDArray) -> NDArray[np.bool_]:
    """The nodes that are clear of the picture's edge, both now and after the flow."""
    seen = lattice.seen[0]
    after = cv2.remap(seen, (lattice.pixels + flow) / lattice.step, None, cv2.INTER_NEAREST)
    return cv2.erode(cv2.bitwise_and(seen, after), np.ones((5, 5), np.uint8)).view(bool)


def _first_two(channels: NDArray) -> NDArray:
    return cv2.merge(cv2.split(channels)[:2])


def _mismatch(view: RectifiedView, following: RectifiedView, flow: NDArray) -> NDArray:
    """The local mean difference between the coarse picture and the next one, drawn back by flow."""
    target = (view.lattice.pixels + flow) / view.lattice.step
    drawn = cv2.remap(following.coarse, target, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return cv2.boxFilter(cv2.absdiff(view.coarse, drawn), cv2.CV_32F, (3, 3))


def _contrast(picture: NDArray) -> NDArray:
    """The local mean gradient, in grey levels a node."""
    gradients = (cv2.Sobel(picture, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    return cv2.blur(magnitude(*gradients), (3, 3))


def _blobs(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Drop specks, and grow what is left over the plain patches that show no change."""
    solid = cv2.medianBlur(mask.view(np.uint8), 3)
    cv2.filterSpeckles(solid, 0, _MIN_BLOB_NODES, 0)
    return cv2.dilate(solid, _PLAIN_PATCH).view(bool)


def _boxes(mask: NDArray[np.bool_]) -> list[Box]:
    """Boxes round the blobs, with a margin, joined until none overlap."""
    cover = mask.astype(np.uint8)
    margin, count = _MARGIN_NODES, -1
    while True:
        outlines, _ = cv2.findContours(cover, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        boxes = [
            (
                _span(y, height, margin, len(mask)),
                _span(x, width, margin, len(mask.T)),
            )
            for x, y, width, height in map(cv2.boundingRect, outlines)
        ]
        if len(boxes) == count:
            return boxes
        for box in boxes:
            cover[box] = 1
        margin, count = 0, len(boxes)


def _span(start: int, length: int, margin: int, limit: int) -> slice:
    wanted = min(max(length + 2 * margin, _MIN_BOX_NODES), limit)
    first = min(max(start - (wanted - length) // 2, 0), limit - wanted)
    return slice(first, first + wanted)


def _optical_flow(
    view: RectifiedView, following: RectifiedView, box: Box, guess: NDArray
) -> NDArray[np.float32]:
    """Flow at the box's nodes. The second crop follows the box, so that little leaves it."""
    step = view.lattice.step
    rows, columns = guess.shape[:2]
    size = (max(columns, _MIN_BOX_NODES), max(rows, _MIN_BOX_NODES))
    corner = np.array([box[1].start, box[0].start])
    room = np.array(view.coarse.shape[::-1]) - corner - 1
    offset = np.clip(np.rint(np.array(cv2.mean(guess)[:2]) / step), -corner, room)
    centre = corner + (np.array(size) - 1) / 2
    first = cv2.getRectSubPix(view.coarse, size, tuple(centre))
    second = cv2.getRectSubPix(following.coarse, size, tuple(centre + offset))
    shift = cv2.repeat(offset.astype(np.float32)[None, None], rows, columns)
    start = cv2.resize(guess / step - shift, size, interpolation=cv2.INTER_NEAREST)
    return (_solver().calc(first, second, start)[:rows, :columns] + shift) * step


def _solver() -> cv2.DISOpticalFlow:
    """Small patches, for thin limbs."""
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    solver.setFinestScale(0)
    solver.setPatchSize(5)
    solver.setPatchStride(3)
    solver.setGradientDescentIterations(6)
    solver.setVariationalRefinementIterations(2)
    return solver
