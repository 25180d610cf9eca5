"""Interest points of a stereo clip."""

from collections.abc import Iterable, Iterator

from wildact.features.interest_points.dense import dense_points
from wildact.features.interest_points.harris import Layer, harris_points, layer
from wildact.features.interest_points.points import Points
from wildact.features.motion3d.maps import motion_grid
from wildact.features.motion3d.stereo_maps import cell_nodes, stereo_maps, working_fields
from wildact.geometry.scene_flow.field import SceneFlow
from wildact.settings.interest_points import InterestPointSettings
from wildact.settings.working import WorkingSettings
from wildact.video.footage import Footage
from wildact.video.frames import read_frames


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
