"""Candidate regions: each is one box a frame, held at key frames and interpolated between."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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

    def boxes_of(
        self, region: int, frames: range, width: int, height: int
    ) -> tuple[NDArray, NDArray]:
        """The frames in which one region is within a picture of that size, and its box in each."""
        numbers = np.array(frames, np.int32)
        boxes = Regions(self.frames, self.boxes[[region]], self.prior[[region]]).at(numbers)[0]
        low = np.clip(boxes[:, :2], 0, [width, height])
        extent = np.clip(boxes[:, :2] + boxes[:, 2:], 0, [width, height]) - low
        seen = (extent > 0).all(axis=1)
        return numbers[seen], np.hstack([low, extent])[seen].astype(np.float32)

    def grown(self, margin: float) -> Self:
        """On each side, by that share of a box's own sides."""
        sides = self.boxes[..., 2:]
        return replace(
            self, boxes=self.boxes + margin * np.concatenate([-sides, 2 * sides], axis=2)
        )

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


def shared_area(first: NDArray, second: NDArray) -> NDArray:
    """Of (..., 4) boxes, broadcast; 0 where either is absent."""
    low = np.maximum(first[..., :2], second[..., :2])
    high = np.minimum(first[..., :2] + first[..., 2:], second[..., :2] + second[..., 2:])
    return np.nan_to_num(np.clip(high - low, 0, None).prod(axis=-1))


def box_iou(first: NDArray, second: NDArray) -> NDArray:
    """Intersection over union of (..., 4) boxes, broadcast; 0 where either is absent."""
    shared = shared_area(first, second)
    union = first[..., 2:].prod(axis=-1) + second[..., 2:].prod(axis=-1) - shared
    return np.nan_to_num(shared / np.maximum(union, 1e-9))
