"""Ridge regressions on parts of the training steps, for choosing settings and scoring the rest."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import product
from operator import add

import numpy as np
from numpy.typing import NDArray

from wildact.annotations.intervals import runs
from wildact.settings.svm import BoutSettings
from wildact.timeline.boosting import BoostingTrials
from wildact.timeline.context import Products, ladder, scores_of, with_context
from wildact.timeline.targets import QUARTERS, UNWATCHED, Lesson, state_weights

# What a part may weigh, and where the search starts: if it must count, is presumed to, or is not.
_PART_WEIGHTS = {
    None: ((0.05, 0.3, 1, 3), 2),
    True: ((0, 0.05, 0.3, 1, 3), 2),
    False: ((0, 0.3, 1), 0),
}
# An optional part must take this share off the held-out error.
_LEAST_GAIN = 0.01
_PIECE_STEPS, _MOST_HELD_OUT_STEPS = 3000, 150_000


@dataclass(frozen=True)
class RidgeChoice:
    """`weights` has one for each part of a step's description."""

    ridge: float
    context_seconds: float
    weights: dict[str, float]


@dataclass(frozen=True)
class Piece:
    """A watched stretch: its held-out scores, its true states, and the trees' own scores."""

    scores: NDArray
    path: NDArray
    trees: NDArray | None = None


class Trials:
    """`owners` names the part that each column describes. `members` are the states' targets."""

    def __init__(
        self, lessons: Sequence[Lesson], owners: NDArray, members: NDArray, settings: BoutSettings
    ) -> None:
        self.windows = ladder(settings.context_seconds)
        self._lessons, self._owners, self._members = lessons, owners.tolist(), members
        self._settings = settings
        self._quarters: dict[int, dict[int, Products]] = {}
        for fold, quarter, new in self._products():
            own = self._quarters.setdefault(fold, {})
            own[quarter] = own[quarter] + new if quarter in own else new
        self._folds = [reduce(add, own.values()) for own in self._quarters.values()]
        self._total = reduce(add, self._folds)

    @property
    def trained_minutes(self) -> float:
        """How much a fold is trained on, on average."""
        seconds = sum(np.diff(x.steps.shown[x.path != UNWATCHED]).sum() for x in self._lessons)
        return seconds / 60 * (1 - 1 / len(self._folds))

    @property
    def folds(self) -> list[int]:
        return list(self._quarters)

    def choose(self, optional: Mapping[str, bool]) -> RidgeChoice:
        """By the held-out squared error. `optional` says which parts are presumed to help."""
        parts, settings = list(dict.fromkeys(self._owners)), self._settings
        options = [sorted(settings.ridge), sorted(settings.context_seconds)]
        start = [len(own) // 2 for own in options]
        for weights, first in (_PART_WEIGHTS[optional.get(part)] for part in parts):
            options, start = [*options, list(weights)], [*start, first]
        rests = [(own, self._total - own) for own in self._folds]

        def named(places: Sequence[int]) -> RidgeChoice:
            ridge, context, *weights = (own[n] for own, n in zip(options, places, strict=True))
            return RidgeChoice(ridge, context, dict(zip(parts, weights, strict=True)))

        @cache
        def error(places: tuple[int, ...]) -> float:
            choice = named(places)
            total = sum(own.error(self.solve(choice, rest)) for own, rest in rests)
            joined = sum(choice.weights.get(part, 0) > 0 for part in optional)
            return total + _LEAST_GAIN * joined * (total + self._total.targets[-1].sum())

        return named(_descend(error, tuple(start), list(map(len, options))))

    def solve(self, choice: RidgeChoice, sums: Products | None = None) -> NDArray[np.float32]:
        """The weights that these steps give, or all."""
        near = np.abs(self.windows).max(axis=1) <= choice.context_seconds
        gains = np.outer(near, [choice.weights[owner] for owner in self._owners]).ravel()
        return (sums or self._total).solve(gains, choice.ridge)

    def held_out(
        self, choice: RidgeChoice, boosting: BoostingTrials | None, quarters: int | None = None
    ) -> list[Piece]:
        """Each fold, scored by the others, or by that many quarters of each of them.

        Without `quarters`, steps of a behaviour that the other folds lack are left out: they say
        nothing about how to decide.
        """
        pieces = []
        for fold in self._quarters:
            others = (own for other, own in self._quarters.items() if other != fold)
            kept = [sums for own in others for n, sums in own.items() if n < (quarters or QUARTERS)]
            if not kept:
                continue
            weights = self.solve(choice, sums := reduce(add, kept))
            unlearned = (sums.targets[-1, :-1] <= 0) & (quarters is None)
            usable = self._members[:, :-1] @ unlearned == 0
            for each in self._lessons:
                if len(stretches := runs((each.folds == fold) & usable[each.path])):
                    scores = scores_of(each.steps, each.described, self.windows, weights)
                    trees = (
                        boosting.without(fold, quarters or QUARTERS)(each.steps)
                        if boosting
                        else scores
                    )
                    pieces += [Piece(scores[r], each.path[r], trees[r]) for r in _cut(stretches)]
        return pieces[:: sum(len(piece.path) for piece in pieces) // _MOST_HELD_OUT_STEPS + 1]

    def _products(self) -> Iterator[tuple[int, int, Products]]:
        """Some steps' sums at a time, with their fold and their quarter of it."""
        weights = state_weights(self._members, [each.path for each in self._lessons])
        for each in self._lessons:
            own = np.where(
                each.folds == UNWATCHED, UNWATCHED, QUARTERS * each.folds + each.quarters
            )
            for block in (block for block in each.steps.blocks() if own[block].max() != UNWATCHED):
                inputs = with_context(each.steps, each.described, self.windows, block)
                for cell in sorted(set(own[block].tolist()) - {UNWATCHED}):
                    states = each.path[block][rows := own[block] == cell]
                    sums = Products.of(inputs[rows], self._members[states], weights[states])
                    yield cell // QUARTERS, cell % QUARTERS, sums


def _cut(stretches: NDArray) -> Iterator[slice]:
    for first, stop in stretches.tolist():
        yield from (slice(n, min(n + _PIECE_STEPS, stop)) for n in range(first, stop, _PIECE_STEPS))


def _descend(
    error: Callable[[tuple[int, ...]], float], start: tuple[int, ...], sizes: Sequence[int]
) -> tuple[int, ...]:
    """Along each axis of a grid in turn, for as long as the error falls."""
    best = start
    for axis, direction in product([*range(len(sizes)), 0], (1, -1)):
        while 0 <= best[axis] + direction < sizes[axis]:
            trial = (*best[:axis], best[axis] + direction, *best[axis + 1 :])
            if error(trial) >= error(best):
                break
            best = trial
    return best
