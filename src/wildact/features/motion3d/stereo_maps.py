"""Motion maps from scene flow."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from wildact.features.motion3d.maps import MotionMap, motion_grid, picture_size
from wildact.geometry.scene_flow.field import SceneFlow
from wildact.geometry.scene_flow.lattice import Lattice
from wildact.settings.stages import WorkingSettings
from wildact.video.footage import Footage
from wildact.video.sampling import at_rate
from wildact.video.viewport import Viewport


def working_frames(footage: Footage, working: WorkingSettings) -> set[int]:
    return set(footage.frames[at_rate(footage.times, working.fps)].tolist())


def working_fields(
    footage: Footage, fields: Iterable[SceneFlow], working: WorkingSettings
) -> Iterator[SceneFlow]:
    """The fields of the frames that are read at the working rate."""
    wanted = working_frames(footage, working)
    return (field for field in fields if field.frame in wanted)


def cell_nodes(grid: Viewport, lattice: Lattice) -> NDArray[np.intp]:
    """(rows, columns): the flat index of the lattice's node nearest to each cell."""
    x, y = grid.to_source(*np.meshgrid(np.arange(grid.width), np.arange(grid.height)))
    nodes = lattice.nearest(*lattice.rectification.from_source(x, y))
    return np.ravel_multi_index(nodes, lattice.shape)


def picture_unit(lattice: Lattice, position: NDArray) -> NDArray:
    """(N,): the picture's size at the depth of (N, 3) positions, in the rig's unit."""
    return np.abs(position[:, 2]) * picture_size(lattice.viewport) / lattice.rectification.fx


def stereo_maps(
    footage: Footage, fields: Iterable[SceneFlow], working: WorkingSettings, keep_camera: bool
) -> Iterator[MotionMap]:
    grid, nodes = motion_grid(footage, working), None
    for field in working_fields(footage, fields, working):
        nodes = cell_nodes(grid, field.lattice) if nodes is None else nodes
        yield _stereo_map(field, nodes, keep_camera)


def _stereo_map(field: SceneFlow, nodes: NDArray[np.intp], keep_camera: bool) -> MotionMap:
    used = np.take(field.trusted if keep_camera else field.trusted & field.moving, nodes)
    position, own = field.at_nodes(nodes[used])
    seen = field.seen_velocity(position, own) if keep_camera else own

    velocity = np.zeros((*nodes.shape, 3), np.float32)
    speed, unit = np.zeros((2, *nodes.shape), np.float32)
    unit[used] = picture_unit(field.lattice, position)
    velocity[used] = seen / (unit[used, None] * field.seconds)
    speed[used] = np.linalg.norm(own, axis=1) / (unit[used] * field.seconds)
    return MotionMap(field.frame, velocity, speed, unit)
