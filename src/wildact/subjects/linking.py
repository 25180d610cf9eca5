"""Keeps each subject's name from one chunk to the next, by the frames that the two share."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from wildact.core.subjects import Subjects
from wildact.poses.body import as_complex, mean_of_known

# In body lengths: what it costs to pair two that were never seen together.
_UNKNOWN = 5.0


def linked(chunks: Iterable[Subjects]) -> Iterator[Subjects]:
    """Those from a pose file have their names already."""
    before = None
    for chunk in chunks:
        if before and before.names and chunk.names and not chunk.parts:
            chunk = replace(chunk, names=_names(before, chunk))
        before = chunk if chunk.names else before
        yield chunk


def _names(before: Subjects, chunk: Subjects) -> list[str]:
    gaps = np.abs(_shared(chunk, before)[:, None] - _shared(before, chunk)) / chunk.size
    ours, theirs = linear_sum_assignment(np.nan_to_num(mean_of_known(gaps, 2), nan=_UNKNOWN))
    kept = {own: before.names[other] for own, other in zip(ours.tolist(), theirs, strict=True)}
    numbers = map(str, range(1, len(chunk.names) + 1))
    free = (name for name in numbers if name not in kept.values())
    return [kept.get(own) or next(free) for own in range(len(chunk.names))]


def _shared(own: Subjects, other: Subjects) -> NDArray:
    return as_complex(own.centres[:, np.isin(own.frames, other.frames)])
