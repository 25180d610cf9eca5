"""The animals or people in a clip, frame by frame: from its pictures, or from a pose file."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wildact.core.features import Extent

# Subjects shorter than this share of the picture's side are too small for the picture's features.
_SMALL = 0.2


@dataclass(frozen=True)
class Subjects:
    """S subjects in T consecutive frames, in the source's pixels. NaN where one is not seen.

    size: the usual length of a subject, which is the unit of its measures.
    boxes: (S, T, 4) as x, y, width, height. centres: (S, T, 2).
    headings: (S, T) radians, clockwise from the picture's right.
    extents: (S, T, 2), along the heading and across it.
    stirs: (S, T), how much its look or its pose changes in a second.
    keypoints: (S, T, K, 3) as x, y, confidence, for the K `parts` of a pose file.
    """

    names: list[str]
    parts: list[str]
    size: float
    frames: NDArray[np.int32]
    boxes: NDArray[np.float32]
    centres: NDArray[np.float32]
    headings: NDArray[np.float32]
    extents: NDArray[np.float32]
    stirs: NDArray[np.float32]
    keypoints: NDArray[np.float32]

    @classmethod
    def unseen(cls, names: list[str], parts: list[str], size: float, frames: NDArray) -> Self:
        shapes = (
            (len(names), len(frames), *last) for last in ([4], [2], [], [2], [], [len(parts), 3])
        )
        return cls(names, parts, size, frames, *(np.full(s, np.nan, np.float32) for s in shapes))

    @property
    def arrays(self) -> dict[str, NDArray[np.float32]]:
        """Those with a value for each subject in each frame."""
        return dict(list(vars(self).items())[4:])

    @property
    def seen(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.headings)

    def take(self, places: NDArray) -> Self:
        """Some of its frames, by their places or by a mask."""
        cut = {name: values[:, places] for name, values in self.arrays.items()}
        return replace(self, frames=self.frames[places], **cut)  # type: ignore[arg-type]

    def during(self, frames: range) -> Self:
        return self.take((self.frames >= frames.start) & (self.frames < frames.stop))


def is_small(size: float, extent: Extent) -> bool:
    return size < _SMALL * (extent.width * extent.height) ** 0.5


def filled(values: NDArray, times: NDArray, longest: float = np.inf) -> NDArray:
    """(T, ...) values with straight lines across each gap of up to `longest` seconds.

    Only without such a limit are the ends held.
    """
    columns = values.reshape(len(values), -1).copy()
    for column in columns.T:
        if (known := ~np.isnan(column)).any() and not known.all():
            moments = times[known]
            bounds = np.concatenate([[-np.inf], moments, [np.inf]])
            gaps = np.diff(bounds)[np.searchsorted(moments, times)]
            bridged = ~known & (gaps <= longest)
            column[bridged] = np.interp(times[bridged], moments, column[known])
    return columns.reshape(values.shape)


def with_subject(label: str, subject: str | None) -> str:
    """A behaviour's name, where bouts are kept apart by subject."""
    return f"{label} ({subject})" if subject else label


def principal_variances(across: NDArray, shared: NDArray, down: NDArray) -> list[NDArray]:
    """Along and across the longer axis, from the three terms of a spread in the picture."""
    middle, lean = (across + down) / 2, np.hypot((across - down) / 2, shared)
    return [middle + lean, middle - lean]
