"""The table that every kind of feature shares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class LocalFeatures:
    """N descriptors, placed in the source's own frames and pixels.

    `vector` is (N, D) and is stored in the type it has, so dense kinds use uint8. `subject` is
    each one's place among the clip's subjects, in kinds that describe those.
    """

    frame: NDArray[np.int32]
    x: NDArray[np.float32]
    y: NDArray[np.float32]
    vector: NDArray
    subject: NDArray[np.int16] | None = None

    def __len__(self) -> int:
        return len(self.frame)

    def take(self, rows: NDArray | slice) -> Self:
        return type(self)(*(column[rows] for column in self._columns()))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        columns = zip(*(part._columns() for part in parts), strict=True)
        return cls(*(np.concatenate(column) for column in columns))

    def mirrored(self, extent: Extent, vector: NDArray) -> Self:
        """At their places in the left-right flipped clip, with those vectors."""
        x = np.float32(2 * extent.x + extent.width - 1) - self.x
        return replace(self, x=x, vector=vector)

    def _columns(self) -> list[NDArray]:
        return [column for column in vars(self).values() if column is not None]


@dataclass(frozen=True)
class Extent:
    """The part of the source that a clip covers: its picture without bars, and its frames."""

    x: float
    y: float
    width: float
    height: float
    first_frame: int
    last_frame: int

    def relative(self, features: LocalFeatures) -> NDArray[np.float32]:
        """(N, 3) positions x, y, t, each from 0 to 1 across the clip."""
        columns = (
            (features.x - self.x) / self.width,
            (features.y - self.y) / self.height,
            (features.frame - self.first_frame) / max(self.last_frame - self.first_frame, 1),
        )
        return np.clip(np.stack(columns, axis=1), 0, 1).astype(np.float32)
