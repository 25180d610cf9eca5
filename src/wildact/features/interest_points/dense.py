"""Points on a regular grid, wherever something moves against the background."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from wildact.features.interest_points.points import Points
from wildact.features.motion3d.maps import MotionMap, picture_size
from wildact.settings.interest_points import InterestPointSettings
from wildact.video.viewport import Viewport


def dense_points(
    maps: Iterable[MotionMap], grid: Viewport, settings: InterestPointSettings
) -> Iterator[Points]:
    stride = max(round(settings.spacing * picture_size(grid)), 1)
    for count, motion in enumerate(maps):
        fast = cv2.medianBlur(motion.speed, 3) > settings.min_speed
        # The grid shifts from frame to frame, so that no thin limb always falls between its points.
        top, left = count % stride, (count + count // stride) % stride
        rows, columns = np.nonzero(fast[top::stride, left::stride])
        kept = np.linspace(0, len(rows) - 1, min(len(rows), settings.per_frame)).astype(int)
        yield Points.at_cells(
            motion.frame, top + stride * rows[kept], left + stride * columns[kept], grid
        )
