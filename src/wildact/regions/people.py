"""Candidate regions that follow people: a pretrained detector's boxes, linked through time."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from wildact.core.extras import require_networks
from wildact.core.regions import Regions
from wildact.networks.looking import detailed_view, detect, key_frames
from wildact.settings.stages import PeopleSettings, WorkingSettings
from wildact.video.footage import Footage
from wildact.video.frames import read_frames
from wildact.video.viewport import viewport

_DUPLICATE_IOU = 0.6
# A tube is held for this many key frames without a detection, before it and after it.
_PATIENCE = 3
# The largest change between linked boxes: the shift in box sizes, plus the log of the resizing.
_MAX_CHANGE = 1.5


@dataclass
class _Tube:
    keys: list[int] = field(default_factory=list)
    boxes: list[NDArray] = field(default_factory=list)
    confidences: list[float] = field(default_factory=list)

    def add(self, key: int, box: NDArray, confidence: float) -> None:
        self.keys.append(key)
        self.boxes.append(box)
        self.confidences.append(confidence)

    @property
    def prominence(self) -> float:
        """The actor is usually seen surely, for long, and larger than the bystanders."""
        return float(np.sqrt(np.prod(np.array(self.boxes)[:, 2:], axis=1)) @ self.confidences)

    def filled(self, length: int) -> NDArray:
        """(length, 4) boxes, interpolated where the detector missed."""
        keys = np.arange(length)
        boxes = np.column_stack(
            [np.interp(keys, self.keys, side) for side in np.array(self.boxes).T]
        )
        boxes[(keys < self.keys[0] - _PATIENCE) | (keys > self.keys[-1] + _PATIENCE)] = np.nan
        return boxes


def propose(footage: Footage, working: WorkingSettings, settings: PeopleSettings) -> Regions:
    """The most prominent first. With nobody in sight, the whole picture with a prior of 0."""
    require_networks()
    view, frames = viewport(footage.extent, settings.pixels), key_frames(footage, settings)
    pictures = read_frames(footage, detailed_view(footage, settings), only=frames, colour=True)
    boxes, prior = link((detect(f.left, view, settings) for f in pictures), len(frames), settings)
    if not len(boxes):
        boxes = np.tile([0, 0, view.width, view.height], (1, len(frames), 1))
        prior = np.zeros(1, np.float32)
    return Regions(frames, view.boxes_to_source(boxes), prior)


def link(
    detections: Iterable[tuple[NDArray, NDArray]], length: int, settings: PeopleSettings
) -> tuple[NDArray, NDArray[np.float32]]:
    """(R, length, 4) boxes and (R,) priors, from each key frame's boxes and confidences."""
    tubes: list[_Tube] = []
    active: list[_Tube] = []
    for key, (boxes, confidences) in enumerate(detections):
        kept = cv2.dnn.NMSBoxes(
            boxes.tolist(), confidences.tolist(), settings.confidence, _DUPLICATE_IOU
        )
        kept = [index for index in kept if boxes[index, 2:].min() >= 1]
        active = [tube for tube in active if key - tube.keys[-1] <= _PATIENCE]
        continued = _match(boxes[kept], active)
        for row, index in enumerate(kept):
            if row not in continued:
                continued[row] = _Tube()
                tubes.append(continued[row])
                active.append(continued[row])
            continued[row].add(key, boxes[index], float(confidences[index]))
    tubes = sorted(tubes, key=lambda tube: -tube.prominence)[: settings.count]
    # The first one's prior is its mean confidence, counting misses; the others are relative to it.
    prior = [
        tube.prominence / tubes[0].prominence * sum(tubes[0].confidences) / length for tube in tubes
    ]
    return np.array([tube.filled(length) for tube in tubes]), np.array(prior, np.float32)


def _match(boxes: NDArray, tubes: list[_Tube]) -> dict[int, _Tube]:
    """The tube that each box continues. Overlap would lose a runner between key frames."""
    new, old = boxes[:, None], np.reshape([tube.boxes[-1] for tube in tubes], (-1, 4))
    shifts = (new[..., :2] + new[..., 2:] / 2) - (old[:, :2] + old[:, 2:] / 2)
    sizes = np.maximum(new[..., 2:], old[:, 2:]).max(axis=-1)
    resizing = np.abs(np.log(new[..., 2:] / old[:, 2:])).mean(axis=-1)
    changes = np.minimum(np.linalg.norm(shifts, axis=-1) / sizes + resizing, _MAX_CHANGE)
    pairs = zip(*linear_sum_assignment(changes), strict=True)
    return {int(row): tubes[tube] for row, tube in pairs if changes[row, tube] < _MAX_CHANGE}
