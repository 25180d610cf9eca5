"""Which steps of a recording are like the training footage, judged by a window around each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from wildact.classifiers.familiarity import Familiarity
from wildact.encoding.codebooks import Codebook
from wildact.timeline.steps import Steps
from wildact.timeline.targets import Scored
from wildact.timeline.timeline import Timeline

# A model of clips takes windows as long as its clips.
WINDOW_S = 2.0
_EXAMPLES, _APART_STEPS = 2000, 5
# One group alone is cut into this many stretches.
_STRETCHES = 8


def fit_familiarity(
    recordings: Sequence[Scored], codebooks: Mapping[str, Codebook], weights: Mapping[str, float]
) -> Familiarity:
    every = max(sum(len(each.steps) for each in recordings) // _EXAMPLES + 1, _APART_STEPS)
    parts, groups = [], []
    for each in recordings:
        for block in each.steps.blocks():
            rows = slice(block.start, block.stop, every)
            parts.append(
                _windows(each.steps, rows, {name: codebooks[name] for name in weights}, WINDOW_S)
            )
            groups += [each.group] * len(each.steps.times[rows])
    if len(set(groups)) < 2:
        groups = (np.arange(len(groups)) * _STRETCHES // len(groups)).tolist()
    kinds = {name: np.vstack([part[name] for part in parts]) for name in weights}
    return Familiarity.fit(kinds, weights, np.array(groups))


def doubted(
    timeline: Timeline,
    steps: Steps,
    codebooks: Mapping[str, Codebook],
    known: Familiarity,
    seconds: float,
) -> Timeline:
    """With its unfamiliar steps marked, and their probabilities lowered. The bouts stay."""
    used = {name: codebooks[name] for name in known.scales}
    distances = np.concatenate(
        [known.distances(_windows(steps, b, used, seconds)) for b in steps.blocks()]
    )
    chances = np.minimum(
        timeline.probabilities, known.ceiling(distances)[:, None], dtype=np.float32
    )
    return replace(timeline, probabilities=chances, unfamiliar=distances > 1)


def _windows(
    steps: Steps, block: slice, codebooks: Mapping[str, Codebook], seconds: float
) -> dict[str, NDArray]:
    return {
        name: steps.encoded(block, name, (-seconds / 2, seconds / 2), each)
        for name, each in codebooks.items()
    }
