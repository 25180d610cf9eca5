"""Hadfield's 3D motion descriptors, from a clip's scene flow and interest points."""

from collections.abc import Iterable, Iterator

from wildact.core.features import LocalFeatures
from wildact.features.motion3d.histograms import BINS
from wildact.features.motion3d.maps import motion_grid
from wildact.features.motion3d.points import Points
from wildact.features.motion3d.regions import SUBREGIONS
from wildact.features.motion3d.stereo_maps import stereo_maps
from wildact.features.motion3d.variants import VARIANTS, describe_maps
from wildact.geometry.scene_flow.field import SceneFlow
from wildact.settings.stages import Motion3dSettings, WorkingSettings
from wildact.video.footage import Footage

CHANNELS = {"motion": SUBREGIONS * BINS * BINS}


def describe(
    footage: Footage,
    fields: Iterable[SceneFlow],
    points: Iterable[Points],
    variant: str,
    working: WorkingSettings,
    settings: Motion3dSettings,
) -> Iterator[LocalFeatures]:
    """`variant` is the feature's name, such as "motion3d_pca"."""
    maps = stereo_maps(footage, fields, working, settings.camera_motion == "keep")
    grid = motion_grid(footage, working)
    return describe_maps(maps, points, VARIANTS[variant], grid, working.fps, settings)
