"""A clip's motion at the working size and rate. Tracks and tubes share it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from wildact.core.streams import Replay
from wildact.motion.dense import halved
from wildact.motion.flow import Step, flow_steps
from wildact.settings.stages import TrackSettings, WorkingSettings
from wildact.video.footage import Footage
from wildact.video.frames import Frame, read_frames
from wildact.video.sampling import at_rate
from wildact.video.viewport import Viewport, viewport

# Histograms are kept for squares of this many pixels, and sides are multiples of it.
LATTICE = 4
# Enough for a chunk of a minute at the default size and rate.
_MOST_BYTES = 200_000_000
# From pixels of the halved picture to those of the whole.
_DOUBLING = np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]])


def working_view(footage: Footage, working: WorkingSettings) -> Viewport:
    view = viewport(footage.extent, working.pixels)
    width, height = (max(round(side / LATTICE), 1) * LATTICE for side in (view.width, view.height))
    return replace(view, width=width, height=height)


def halved_steps(
    footage: Footage, working: WorkingSettings, settings: TrackSettings
) -> Iterator[Step]:
    """Found at the working size and then halved, since flow is smooth.

    The latest clip's are kept, for the next task of the same job.
    """
    view = working_view(footage, working)
    key = footage.version, footage.frames[0], len(footage.frames), view, working.fps
    steps = flow_steps(_frames(footage, view, working.fps), settings.flow, settings.skip_still)
    return _replay((*key, settings.flow, settings.skip_still)).play(_halved(steps))


@lru_cache(maxsize=1)
def _replay(_key: tuple) -> Replay[Step]:
    return Replay(lambda step: step.flow.nbytes + step.frame.left.nbytes, _MOST_BYTES)


def _halved(steps: Iterator[Step]) -> Iterator[Step]:
    def half(frame: Frame) -> Frame:
        return replace(frame, left=np.asarray(cv2.pyrDown(frame.left), np.uint8))

    following = None
    for step in steps:
        frame, following = following or half(step.frame), half(step.following)
        camera = np.linalg.solve(_DOUBLING, step.camera @ _DOUBLING)
        yield Step(frame, following, halved(step.flow) * np.float32(0.5), camera)


def _frames(footage: Footage, view: Viewport, fps: float) -> Iterator[Frame]:
    """A clip that is over within one working step gives its first and last frames."""
    if len(at_rate(footage.times, fps)) > 1:
        return read_frames(footage, view, fps=fps)
    return read_frames(footage, view, only=footage.frames[[0, -1]])
