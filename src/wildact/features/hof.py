"""Histograms of optical flow: the 2D baseline of Hadfield's Table 1, for mono or stereo clips.

It is the 3D descriptor with no motion in depth, at points found by the same rule.
"""

from collections.abc import Iterator
from itertools import tee

import cv2
import numpy as np

from wildact.core.features import LocalFeatures
from wildact.features.motion3d.detect import dense_points
from wildact.features.motion3d.harris import harris_points, layer
from wildact.features.motion3d.histograms import BINS
from wildact.features.motion3d.maps import MotionMap, motion_grid, picture_size
from wildact.features.motion3d.regions import SUBREGIONS
from wildact.features.motion3d.variants import VARIANTS, describe_maps
from wildact.motion.dense import magnitude
from wildact.motion.flow import flow_steps
from wildact.settings.stages import InterestPointSettings, Motion3dSettings, WorkingSettings
from wildact.video.footage import Footage
from wildact.video.frames import read_frames
from wildact.video.viewport import viewport

CHANNELS = {"flow": SUBREGIONS * BINS}

# In working pixels a step. Less than this, after the camera's part is removed, is noise.
_MIN_MOTION_PX = 0.4


def describe(
    footage: Footage,
    working: WorkingSettings,
    detection: InterestPointSettings,
    settings: Motion3dSettings,
) -> Iterator[LocalFeatures]:
    grid = motion_grid(footage, working)
    maps = _flow_maps(footage, working, settings.camera_motion == "keep")
    if detection.detector == "dense":
        maps, sampled = tee(maps)
        points = dense_points(sampled, grid, detection)
    else:
        frames = read_frames(footage, grid, fps=working.fps)
        points = harris_points((layer(f.index, f.left) for f in frames), grid, detection)
    return describe_maps(maps, points, VARIANTS["hof"], grid, working.fps, settings)


def _flow_maps(
    footage: Footage, working: WorkingSettings, keep_camera: bool
) -> Iterator[MotionMap]:
    view, grid = viewport(footage.extent, working.pixels), motion_grid(footage, working)
    for step in flow_steps(read_frames(footage, view, fps=working.fps), "sharp"):
        own, flow = (
            cv2.resize(field, (grid.width, grid.height)) for field in (step.residual, step.flow)
        )
        length = magnitude(*cv2.split(own))
        moving = (length > _MIN_MOTION_PX).astype(np.float32)
        unit = np.ones_like(moving) if keep_camera else moving
        rate = unit / np.float32(picture_size(view) * step.seconds)
        velocity = np.dstack([flow if keep_camera else own, np.zeros_like(unit)]) * rate[..., None]
        yield MotionMap(step.frame.index, velocity, length * moving * rate, unit)
