"""Trees on the ranges of the subjects' measures, within windows around each step.

They find what a ridge regression cannot, such as two animals being both near and fast.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wildact.encoding.codebooks import Codebook
from wildact.storage.state import State
from wildact.timeline.steps import Steps
from wildact.timeline.targets import UNWATCHED, Lesson
from wildact.timeline.trees import LEVELS, Forest

_WINDOWS_S = ((0, 0), (-0.4, 0.4), (-1.4, 1.4), (-5, 5))
_MOST_STEPS, _EDGE_STEPS = 50_000, 2000


@dataclass(frozen=True)
class Gauge:
    """Gives each input's level. `edges` is (LEVELS - 2, F); level 0 is for an unknown measure."""

    codebooks: Mapping[str, Codebook]
    edges: NDArray[np.float32]

    @classmethod
    def fit(cls, codebooks: Mapping[str, Codebook], recordings: Sequence[Steps]) -> Self:
        every = sum(map(len, recordings)) // _EDGE_STEPS + 1
        blocks = [(steps, block) for steps in recordings for block in steps.blocks()]
        some = np.vstack([_ranges(codebooks, s, slice(b.start, b.stop, every)) for s, b in blocks])
        ranks = np.linspace(0, 1, LEVELS)[1:-1, None] * np.sum(~np.isnan(some), axis=0)
        return cls(codebooks, np.take_along_axis(np.sort(some, axis=0), ranks.astype(int), 0))

    def __call__(self, steps: Steps, block: slice) -> NDArray[np.uint8]:
        """(F, N)"""
        ranges = _ranges(self.codebooks, steps, block)
        levels = (~np.isnan(ranges)).view(np.uint8)
        for edge in self.edges:
            levels += ranges > edge
        return np.ascontiguousarray(levels.T)


@dataclass(frozen=True)
class Booster:
    gauge: Gauge
    forest: Forest

    @classmethod
    def load(cls, state: State, codebooks: Mapping[str, Codebook]) -> Self:
        gauge = Gauge({name: codebooks[name] for name in state["features"]}, state["edges"])
        return cls(gauge, Forest(**state["forest"]))

    def state(self) -> State:
        return {
            "features": list(self.gauge.codebooks),
            "edges": self.gauge.edges,
            "forest": vars(self.forest),
        }

    def __call__(self, steps: Steps) -> NDArray[np.float32]:
        """(T, C + 1) scores."""
        return np.vstack([self.forest(self.gauge(steps, block)) for block in steps.blocks()])


class BoostingTrials:
    """Forests on parts of the training steps. `members` and `weights` are the states'."""

    def __init__(
        self,
        lessons: Sequence[Lesson],
        codebooks: Mapping[str, Codebook],
        members: NDArray,
        weights: NDArray,
        trees: int,
        seed: int,
    ) -> None:
        self._gauge = Gauge.fit(codebooks, [each.steps for each in lessons])
        every = sum(np.count_nonzero(each.path != UNWATCHED) for each in lessons) // _MOST_STEPS + 1
        blocks = [
            (each, slice(block.start, block.stop, every))
            for each in lessons
            for block in each.steps.blocks()
            if (each.path[block] != UNWATCHED).any()
        ]
        self._levels = np.hstack([self._gauge(each.steps, block) for each, block in blocks])
        self._path, self._folds, self._quarters = (
            np.concatenate([getattr(each, name)[block] for each, block in blocks])
            for name in ("path", "folds", "quarters")
        )
        self._members, self._weights, self._trees, self._seed = members, weights, trees, seed
        self._boosters: dict[tuple[int, int], Booster] = {}

    def without(self, fold: int, quarters: int) -> Booster:
        """Trained on that many quarters of each other fold."""
        if (fold, quarters) not in self._boosters:
            rows = (self._path != UNWATCHED) & (self._folds != fold) & (self._quarters < quarters)
            levels, path = np.ascontiguousarray(self._levels[:, rows]), self._path[rows]
            forest = Forest.fit(
                levels, self._members[path], self._weights[path], self._trees, self._seed + fold
            )
            self._boosters[fold, quarters] = Booster(self._gauge, forest)
        return self._boosters[fold, quarters]

    def of_all(self, folds: Sequence[int], quarters: int) -> Booster:
        """The mean of the folds' forests does as well as one more would."""
        return Booster(self._gauge, Forest.mean([self.without(n, quarters).forest for n in folds]))


def _ranges(codebooks: Mapping[str, Codebook], steps: Steps, block: slice) -> NDArray[np.float32]:
    columns = []
    for name, codebook in codebooks.items():
        for window in _WINDOWS_S:
            encoded = steps.encoded(block, name, window, codebook)
            rows = encoded.reshape(-1, codebook.width)
            for lows, highs, known in (
                np.hsplit(own, 3) for own in np.hsplit(rows, codebook.edges)
            ):
                columns += [
                    np.where(known > 0, end, np.nan).reshape(len(encoded), -1)
                    for end in (lows, highs)
                ]
    return np.hstack(columns)
