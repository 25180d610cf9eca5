"""Scene flow for a whole clip, streamed: only a few frames are held at once."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from wildact.core.errors import ClipRejected
from wildact.core.streams import windows
from wildact.geometry.rig import Rig
from wildact.geometry.scene_flow.depth_rate import parallax_change
from wildact.geometry.scene_flow.field import SceneFlow
from wildact.geometry.scene_flow.lattice import Lattice, nodes_of, transform
from wildact.geometry.scene_flow.steps import StereoStep, linked_steps
from wildact.geometry.scene_flow.views import stereo_views
from wildact.settings.stages import SceneFlowSettings
from wildact.video.footage import Footage
from wildact.video.frames import Frame, read_frames
from wildact.video.sampling import at_rate
from wildact.video.viewport import viewport

# Bounds the memory that a high-speed camera needs.
_MAX_REACH_FRAMES = 12
# A skewed rig's rectified pictures are scaled down to at most this many times the views' area.
_MAX_GROWTH = 1.4


def estimate_scene_flow(
    footage: Footage, rig: Rig, settings: SceneFlowSettings, fps: float | None = None
) -> Iterator[SceneFlow]:
    """One field for each frame of the clip, or each that is read at `fps`, but the last."""
    if not footage.stereo:
        raise ClipRejected("scene flow needs two views. Give the clip a `right` or a `layout`")
    if len(footage.frames) < 2:
        raise ClipRejected("scene flow needs at least 2 frames, and the clip has 1")
    lattice = _lattice(footage, rig, settings.max_pixels)
    read = at_rate(footage.times, fps) if fps else np.arange(len(footage.frames))
    read = read if len(read) > 1 else np.array([0, -1])
    step = float(np.median(np.diff(footage.times[read])))
    reach = round(settings.track_seconds / 2 / step - 0.5)
    frames = read_frames(footage, lattice.viewport, only=footage.frames[read], stereo=True)
    return scene_flow(frames, lattice, min(reach, _MAX_REACH_FRAMES))


def scene_flow(frames: Iterable[Frame], lattice: Lattice, reach: int) -> Iterator[SceneFlow]:
    """Motion in depth draws on `reach` more frames on each side of a pair."""
    steps = linked_steps(stereo_views(frames, lattice))
    for window, at in windows(steps, before=reach, after=reach + 1):
        if at + 1 < len(window):
            yield _field(window, at)


def _lattice(footage: Footage, rig: Rig, max_pixels: int) -> Lattice:
    view = viewport(footage.extent, max_pixels, enlarge=False)
    lattice = Lattice(rig, view)
    pixels = view.width * view.height
    growth = lattice.rectification.width * lattice.rectification.height / pixels
    if growth <= _MAX_GROWTH:
        return lattice
    return Lattice(rig, viewport(footage.extent, round(pixels * _MAX_GROWTH / growth)))


def _field(window: Sequence[StereoStep], at: int) -> SceneFlow:
    step = window[at]
    lattice, nodes = step.lattice, nodes_of(step.moving)
    start = np.column_stack([lattice.pixels[nodes], step.parallax[nodes]])
    end = start + step.forward.offset[nodes]
    end[:, 2] += parallax_change(window, at)
    motion = np.zeros((*step.moving.shape, 3), np.float32)
    motion[nodes] = transform(np.linalg.inv(lattice.warp(step.camera)), end) - start
    matched = np.where(step.moving, step.precision > 0, step.matched)
    seconds = window[at + 1].time - step.time
    trusted = matched & step.forward.valid
    return SceneFlow(lattice, step.frame, seconds, step.camera, step.parallax, motion, trusted)
