"""Candidate regions as in Shapovalova et al. (ECCV 2012), section 3.2.

Objectness boxes from a few frames a second are clustered by mean shift on their colours, and each
cluster gives one box a frame.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.regions import Regions, box_iou
from wildact.motion.flow import flow_steps
from wildact.regions.objectness.linking import link
from wildact.regions.objectness.mean_shift import estimate_bandwidth, find_modes
from wildact.regions.objectness.scoring import Detections, detect
from wildact.regions.objectness.windows import Windows
from wildact.settings.stages import ObjectnessSettings, WorkingSettings
from wildact.video.footage import Footage
from wildact.video.frames import Frame, read_frames
from wildact.video.viewport import viewport

# Objectness works at this share of the working area.
_AREA_SHARE = 0.16
_MOST_CLUSTERED = 1000
_MODES_PER_REGION = 3
# A region's prior is this root of its objectness over the best region's.
_PRIOR_ROOT = 2

_windows = lru_cache(maxsize=1)(Windows)


def propose(footage: Footage, working: WorkingSettings, settings: ObjectnessSettings) -> Regions:
    """At least one region and at most `settings.regions`, best first."""
    view = viewport(footage.extent, round(_AREA_SHARE * working.pixels))
    windows = _windows(view.width, view.height)
    frames = read_frames(footage, view, fps=settings.key_fps, colour=True)
    keys, detections = [], []
    for frame, neighbour in _with_neighbours(frames):
        residual = _residual(frame, neighbour) if settings.motion else None
        keys.append(frame.index)
        detections.append(detect(frame.left, residual, windows, settings))
    boxes, prior = cluster(detections, settings)
    return Regions(np.array(keys, np.int32), view.boxes_to_source(boxes), prior)


def cluster(
    detections: Sequence[Detections], settings: ObjectnessSettings
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """(R, T, 4) boxes and (R,) priors of the clip's colour clusters, best first."""
    colours = _sample_colours(detections)
    bandwidth = estimate_bandwidth(colours, settings.bandwidth_quantile)
    modes = find_modes(colours, bandwidth)[: _MODES_PER_REGION * settings.regions]
    boxes, scores = link(detections, modes, settings.colour_weight / bandwidth**2)
    kept = _distinct(boxes, scores, settings.regions, settings.region_overlap)
    return boxes[kept], np.exp((scores[kept] - scores.max()) / _PRIOR_ROOT)


def _with_neighbours(frames: Iterable[Frame]) -> Iterator[tuple[Frame, Frame]]:
    """Each frame with the next; the last with the one before, or with itself if it is alone."""
    frames = iter(frames)
    earlier = frame = next(frames)
    for following in frames:
        yield frame, following
        earlier, frame = frame, following
    yield frame, earlier


def _residual(*pair: Frame) -> NDArray[np.float32]:
    greys: list[NDArray] = [cv2.cvtColor(frame.left, cv2.COLOR_RGB2GRAY) for frame in pair]
    frames = (replace(frame, left=grey) for frame, grey in zip(pair, greys, strict=True))
    return next(flow_steps(frames)).residual


def _sample_colours(detections: Sequence[Detections]) -> NDArray[np.float32]:
    """All the boxes' colours, or a fixed sample: mean shift takes time in their number squared."""
    colours = np.concatenate([frame.colours for frame in detections])
    rows = np.random.default_rng(0).permutation(len(colours))[:_MOST_CLUSTERED]
    return colours[np.sort(rows)].astype(np.float32)


def _distinct(boxes: NDArray, scores: NDArray, count: int, overlap: float) -> list[int]:
    """The best `count` paths, leaving out each that mostly overlaps a better one."""
    kept: list[int] = []
    for index in np.argsort(-scores, kind="stable"):
        if (box_iou(boxes[kept], boxes[index]).mean(axis=1) <= overlap).all():
            kept.append(index)
        if len(kept) == count:
            break
    return kept
