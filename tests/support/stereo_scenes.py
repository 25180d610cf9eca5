"""Rendered stereo clips with exact truth, and their scene flow."""

from functools import cache

import cv2
import numpy as np

from wildact.core.features import Extent
from wildact.demo.film import Film
from wildact.demo.script import Shot
from wildact.geometry.rig import Rig
from wildact.geometry.scene_flow.estimate import scene_flow
from wildact.geometry.scene_flow.lattice import Lattice
from wildact.video.frames import Frame
from wildact.video.viewport import Viewport

WALK = Shot(action="walk", width=480, height=270, frames=9, fps=30, azimuth=45, baseline=0.25)


@cache
def grey_views(shot):
    film = Film(shot)
    return [
        [cv2.cvtColor(v, cv2.COLOR_RGB2GRAY) for v in film.views(n)] for n in range(shot.frames)
    ]


def estimate(views, rig, fps=30, reach=3):
    """The fields of (left, right) pairs of grey pictures."""
    height, width = views[0][0].shape
    view = Viewport(Extent(0, 0, width, height, 0, len(views) - 1), width, height)
    frames = (Frame(n, n / fps, *pair) for n, pair in enumerate(views))
    return list(scene_flow(frames, Lattice(rig, view), reach))


@cache
def filmed(shot):
    """The film, and its scene flow with the true calibration."""
    film = Film(shot)
    return film, estimate(grey_views(shot), Rig(**film.calibration(0)), shot.fps)


def degrees(first, second):
    """The angles between rows; 90 where one is zero."""
    lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    cosine = (first * second).sum(axis=1) / np.maximum(lengths, 1e-30)
    return np.degrees(np.arccos(np.clip(cosine, -1, 1)))
