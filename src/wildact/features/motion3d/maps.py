"""Motion on one grid, at one rate, whatever the source has, for detectors and descriptors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wildact.settings.stages import WorkingSettings
from wildact.video.footage import Footage
from wildact.video.viewport import Viewport, viewport


@dataclass(frozen=True, eq=False)
class MotionMap:
    """One frame's cells. Cells whose motion is unreliable hold zeros.

    velocity: (rows, columns, 3), in pictures a second: as a share of the picture's size at the
        point's own depth. Axes are x right, y down, z forward.
    speed: (rows, columns), in the same unit, always without the camera's motion.
    unit: (rows, columns), the picture's size at each cell's depth, in the rig's unit.
    """

    frame: int
    velocity: NDArray[np.float32]
    speed: NDArray[np.float32]
    unit: NDArray[np.float32]


def motion_grid(footage: Footage, working: WorkingSettings) -> Viewport:
    """A cell for every 2×2 working pixels: flow has no finer detail."""
    return viewport(footage.extent, working.pixels // 4)


def picture_size(view: Viewport) -> float:
    """The side of a square of the picture's area, in the viewport's pixels."""
    return float(np.sqrt(view.width * view.height))
