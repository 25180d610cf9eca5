"""Where the features that speak for a label are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wildact.core.features import Extent, LocalFeatures

# Votes within a cell of this grid over the picture offset each other.
_CELLS = 24


@dataclass(frozen=True)
class Heat:
    """(N,) frames, (N, 2) points in the source's pixels, and (N,) weights above 0."""

    frames: NDArray[np.int32]
    points: NDArray[np.float32]
    weights: NDArray[np.float32]

    @classmethod
    def of(cls, features: LocalFeatures, votes: NDArray, extent: Extent) -> Self:
        """A point for each cell of each frame in which the votes are in favour."""
        cells = (extent.relative(features)[:, :2] * _CELLS).astype(int).clip(max=_CELLS - 1)
        keys = features.frame.astype(np.int64) * _CELLS**2 + cells @ [1, _CELLS]
        _, firsts, key_of = np.unique(keys, return_index=True, return_inverse=True)
        totals = np.bincount(key_of, votes)
        kept = features.take(firsts[totals > 0])
        return cls(
            kept.frame, np.column_stack([kept.x, kept.y]), totals[totals > 0].astype(np.float32)
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Heat]) -> Self:
        none = np.empty(0, np.int32), np.empty((0, 2), np.float32), np.empty(0, np.float32)
        return cls(*map(np.concatenate, zip(none, *(vars(p).values() for p in parts), strict=True)))


@dataclass(frozen=True)
class Evidence:
    """`boxes` is (len(frames), 4). `on_actors` is so much of the heat's whole weight."""

    frames: NDArray[np.int32]
    boxes: NDArray[np.float32]
    heat: Heat
    on_actors: float

    @classmethod
    def concatenate(cls, parts: Sequence[Evidence]) -> Self:
        return cls(
            np.concatenate([np.empty(0, np.int32), *(part.frames for part in parts)]),
            np.vstack([np.empty((0, 4), np.float32), *(part.boxes for part in parts)]),
            Heat.concatenate([part.heat for part in parts]),
            sum(part.on_actors for part in parts),
        )
