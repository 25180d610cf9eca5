"""Frames linked to their neighbours in time, with precise parallax on whatever moves."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.jit import compiled
from wildact.geometry.scene_flow.ego_motion import camera_motion
from wildact.geometry.scene_flow.image_motion import ImageMotion, image_motion
from wildact.geometry.scene_flow.lattice import Lattice
from wildact.geometry.scene_flow.subpixel import refine
from wildact.geometry.scene_flow.views import RectifiedView


@dataclass(frozen=True, eq=False)
class Links:
    """offset: (rows, columns, 3), the flow to a neighbouring frame, then the change in parallax
    that the camera's motion causes. valid: (rows, columns), where a track may follow it.
    """

    offset: NDArray
    valid: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class StereoStep:
    """One frame's nodes. `own_flow` is the flow less the static scene's."""

    lattice: Lattice
    frame: int
    time: float
    camera: NDArray[np.float64]
    parallax: NDArray[np.float32]
    precision: NDArray[np.float32]
    own_flow: NDArray[np.float32]
    moving: NDArray[np.bool_]
    matched: NDArray[np.bool_]
    forward: Links
    backward: Links


def linked_steps(views: Iterable[RectifiedView]) -> Iterator[StereoStep]:
    """One step for each view. The last has no forward links."""
    backward = expected = None
    for view, following in pairwise(chain(views, [None])):
        assert view is not None
        if backward is None or expected is None:
            backward, expected = _no_links(view), np.zeros_like(view.lattice.pixels)
        if following is None:
            camera, forward = np.eye(4), _no_links(view)
            own_flow, moving = expected, backward.valid
        else:
            camera = camera_motion(view, following)
            motion = image_motion(view, following, camera, expected)
            forward, own_flow = _forward(motion)
            moving = motion.moving
        parallax, precision = refine(view, moving | backward.valid, own_flow)
        yield StereoStep(
            view.lattice,
            view.frame,
            view.time,
            camera,
            parallax,
            precision,
            own_flow,
            moving,
            view.matched,
            forward,
            backward,
        )
        backward, expected = _no_links(view), np.zeros_like(expected)
        _land(
            forward.offset,
            own_flow,
            parallax,
            moving & forward.valid,
            view.lattice.step,
            backward.offset,
            backward.valid,
            expected,
        )


def _no_links(view: RectifiedView) -> Links:
    shape = view.parallax.shape
    return Links(np.zeros((*shape, 3), np.float32), np.zeros(shape, bool))


def _forward(motion: ImageMotion) -> tuple[Links, NDArray[np.float32]]:
    x, y, parallax = cv2.split(motion.rigid)
    links = Links(cv2.merge([motion.flow, parallax]), motion.followed)
    return links, motion.flow - cv2.merge([x, y])


@compiled()
def _land(
    forward: NDArray,
    own_flow: NDArray,
    parallax: NDArray,
    chosen: NDArray,
    step: int,
    backward: NDArray,
    landed: NDArray,
    expected: NDArray,
) -> None:
    """Carry the chosen nodes into the next frame. The nearest to land hides the rest."""
    rows, columns = chosen.shape
    claim = np.empty((rows, columns), np.float32)
    for row in range(rows):
        for column in range(columns):
            if not chosen[row, column]:
                continue
            x, y = column + forward[row, column, 0] / step, row + forward[row, column, 1] / step
            for i in range(max(int(y), 0), min(int(y) + 2, rows)):
                for j in range(max(int(x), 0), min(int(x) + 2, columns)):
                    strength = parallax[row, column] - abs(i - y) - abs(j - x)
                    if not landed[i, j] or strength > claim[i, j]:
                        landed[i, j], claim[i, j] = True, strength
                        for axis in range(3):
                            backward[i, j, axis] = -forward[row, column, axis]
                        for axis in range(2):
                            expected[i, j, axis] = own_flow[row, column, axis]
