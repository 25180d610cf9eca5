"""How well evidence boxes cover the true ones."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildact.core.regions import box_iou
from wildact.storage.regions import BOX_FIELDS

type Boxes = tuple[NDArray, NDArray]  # (T,) frames, and (T, 4) boxes as x, y, width, height


def boxes_by_clip(evidence: pa.Table) -> dict[str, Boxes]:
    frames = evidence["frame"].to_numpy()
    boxes = np.stack([evidence[name].to_numpy() for name, _ in BOX_FIELDS], axis=1)
    rows = defaultdict(list)
    for row, clip in enumerate(evidence["clip"].to_pylist()):
        rows[clip].append(row)
    return {clip: (frames[own], boxes[own]) for clip, own in rows.items()}


def evidence_ious(
    clips: Sequence[str], evidence: pa.Table, true_boxes: Mapping[str, Boxes]
) -> NDArray[np.float64]:
    """(N,) mean IoU over each clip's frames that have a true box; NaN for a clip with none."""
    found = boxes_by_clip(evidence)
    ious = np.full(len(clips), np.nan)
    for place, clip in enumerate(clips):
        if clip in true_boxes and len(true_boxes[clip][0]):
            ious[place] = _mean_iou(found[clip], true_boxes[clip]) if clip in found else 0
    return ious


def _mean_iou(found: Boxes, truth: Boxes) -> float:
    """A frame without evidence counts as 0. Of several true boxes in a frame, the best counts."""
    (frames, boxes), (true_frames, true_boxes) = found, truth
    order = np.argsort(frames)
    nearest = order[np.searchsorted(frames[order], true_frames).clip(max=len(frames) - 1)]
    ious = box_iou(boxes[nearest], true_boxes) * (frames[nearest] == true_frames)
    distinct, frame_of = np.unique(true_frames, return_inverse=True)
    best = np.zeros(len(distinct))
    np.maximum.at(best, frame_of, ious)
    return float(best.mean())
