"""Candidate regions: each is one box a frame, held at key frames and interpolated between."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wildact.core.features import LocalFeatures


@dataclass(frozen=True)
class Regions:
    """R regions at T key frames, in the source's own frames and pixels.

    frames: (T,), rising, at least one.
    boxes: (R, T, 4) as x, y, width, height; NaN where the region is absent.
    prior: (R,) from 0 to 1, how much each looks like an actor before any label is known.
    """

    frames: NDArray[np.int32]
    boxes: NDArray[np.float32]
    prior: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.boxes)

    def at(self, frames: NDArray) -> NDArray[np.float32]:
        """(R, len(frames), 4) boxes. Next to a gap, the nearer key frame decides."""
        place = np.interp(frames, self.frames, np.arange(len(self.frames)))
        before = place.astype(int)
        after = np.minimum(before + 1, len(self.frames) - 1)
        share = (place - before).astype(np.float32)[:, None]
        blended = (1 - share) * self.boxes[:, before] + share * self.boxes[:, after]
        return np.where(np.isnan(blended), self.boxes[:, np.rint(place).astype(int)], blended)

    def contain(self, features: LocalFeatures) -> NDArray[np.bool_]:
        """(R, N): whether each feature's centre lies in each region."""
        frames, frame_of = np.unique(features.frame, return_inverse=True)
        x, y, width, height = np.moveaxis(self.at(frames), -1, 0)
        return (
            (features.x >= x[:, frame_of])
            & (features.x < (x + width)[:, frame_of])
            & (features.y >= y[:, frame_of])
            & (features.y < (y + height)[:, frame_of])
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        frames = np.unique(np.concatenate([part.frames for part in parts]))
        boxes = np.concatenate([part.at(frames) for part in parts])
        return cls(frames, boxes, np.concatenate([part.prior for part in parts]))


def box_iou(first: NDArray, second: NDArray) -> NDArray:
    """Intersection over union of (..., 4) boxes, broadcast; 0 where either is absent."""
    low = np.maximum(first[..., :2], second[..., :2])
    high = np.minimum(first[..., :2] + first[..., 2:], second[..., :2] + second[..., 2:])
    shared = np.clip(high - low, 0, None).prod(axis=-1)
    union = first[..., 2:].prod(axis=-1) + second[..., 2:].prod(axis=-1) - shared
    return np.nan_to_num(shared / np.maximum(union, 1e-9))
