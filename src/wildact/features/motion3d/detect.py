"""Interest points: a grid over whatever moves against the background, or Harris corners."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from wildact.features.motion3d.harris import Layer, harris_points, layer
from wildact.features.motion3d.maps import MotionMap, motion_grid, picture_size
from wildact.features.motion3d.points import Points
from wildact.features.motion3d.stereo_maps import cell_nodes, stereo_maps, working_fields
from wildact.geometry.scene_flow.field import SceneFlow
from wildact.settings.stages import InterestPointSettings, WorkingSettings
from wildact.video.footage import Footage
from wildact.video.frames import read_frames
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


def detect(
    footage: Footage,
    fields: Iterable[SceneFlow],
    working: WorkingSettings,
    settings: InterestPointSettings,
) -> Iterator[Points]:
    """The points of each frame at the working rate."""
    grid = motion_grid(footage, working)
    if settings.detector == "dense":
        return dense_points(stereo_maps(footage, fields, working, False), grid, settings)
    return harris_points(_layers(footage, fields, working), grid, settings)


def _layers(
    footage: Footage, fields: Iterable[SceneFlow], working: WorkingSettings
) -> Iterator[Layer]:
    grid, nodes = motion_grid(footage, working), None
    frames = read_frames(footage, grid, fps=working.fps)
    # The clip's last frame has no field.
    for field, frame in zip(working_fields(footage, fields, working), frames, strict=False):
        nodes = cell_nodes(grid, field.lattice) if nodes is None else nodes
        yield layer(field.frame, frame.left, field.parallax.take(nodes))
