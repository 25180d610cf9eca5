"""The joint choice of every training clip's region (Shapovalova et al., ECCV 2012, Eq. 9).

Maximises Σᵢ unaryᵢ(hᵢ) + attraction·Σ φᵢ·φⱼ − repulsion·Σ φᵢ·φⱼ. The first sum of products is over
ordered pairs of different clips in one class, and the second over those in different classes.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from wildact.classifiers.bags import Bags, dense
from wildact.classifiers.dual_decomposition import decompose

# A class whose table would be larger than this uses coordinate ascent alone.
TABLE_BYTES = 2**29
# Tables beyond this total are computed afresh each time.
_KEPT_BYTES = 2**30
_ASCENT_SWEEPS = 30
_LEAST_GAIN = 1e-5


class Clique:
    """The n clips of one class, and the products between their candidates."""

    def __init__(self, bags: Bags, clips: slice, largest: int, spare_bytes: int) -> None:
        self.clips = clips
        self.bags = bags.part(clips)
        size = len(self.bags)
        table_bytes = 2 * size * (size - 1) * bags.slots**2
        self.decomposable = 1 < size <= largest and table_bytes <= TABLE_BYTES
        self.kept_bytes = table_bytes if self.decomposable and table_bytes <= spare_bytes else 0
        self._table: NDArray[np.float32] | None = None

    def table(self) -> NDArray[np.float32]:
        """(pairs, R, R), as `decompose` takes it."""
        if self._table is not None:
            return self._table
        size, slots = self.bags.bonus.shape
        table = np.empty((size * (size - 1) // 2, slots, slots), np.float32)
        firsts = np.triu_indices(size, 1)[0]
        for clip in range(size - 1):
            later = self.bags.regions[(clip + 1) * slots :]
            products = later @ dense(self.bags.candidates(clip)).T
            table[firsts == clip] = products.reshape(-1, slots, slots).swapaxes(1, 2)
        if self.kept_bytes:
            self._table = table
        return table


def cliques_of(bags: Bags, labels: NDArray, largest: int) -> list[Clique]:
    """`labels` is sorted. Classes of more than `largest` clips get no table."""
    cliques, spare = [], _KEPT_BYTES
    for start, stop in pairwise([0, *np.cumsum(np.bincount(labels))]):
        cliques.append(Clique(bags, slice(start, stop), largest, spare))
        spare -= cliques[-1].kept_bytes
    return cliques


class ClassChoice:
    """One region for each clip of a class. Ascent on their sum takes time linear in the clips."""

    def __init__(self, bags: Bags, choice: NDArray) -> None:
        self.bags = bags
        self.choice = choice.copy()
        self._rows = np.arange(len(bags))
        self._vectors = dense(bags.chosen(choice))
        self.total = self._vectors.sum(axis=0, dtype=np.float64)
        # (n, R) products of the candidates with their own clip's choice, and with the others'.
        self._own = np.stack(
            [bags.candidates(i) @ vector for i, vector in enumerate(self._vectors)]
        )
        self._pull = bags.products(self.total) - self._own

    def likeness(self) -> float:
        """Σ φᵢ·φⱼ over ordered pairs."""
        return float(self._pull[self._rows, self.choice].sum(dtype=np.float64))

    def value(self, unary: NDArray, attraction: float) -> float:
        return float(unary[self._rows, self.choice].sum()) + attraction * self.likeness()

    def ascend(self, unary: NDArray, attraction: float) -> None:
        """Move one clip at a time, until none gains by it."""
        for _ in range(_ASCENT_SWEEPS):
            gains = unary + 2 * attraction * self._pull
            movers = gains.max(axis=1) > gains[self._rows, self.choice] + _LEAST_GAIN
            if not movers.any():
                return
            for clip in self._rows[movers]:
                self._move(clip, unary[clip], attraction)
            self._pull = self.bags.products(self.total) - self._own

    def _move(self, clip: int, unary: NDArray, attraction: float) -> None:
        candidates = self.bags.candidates(clip)
        others = self.total - self._vectors[clip]
        gains = unary + 2 * attraction * (candidates @ others.astype(np.float32))
        best = self.choice[clip] = gains.argmax()
        self._vectors[clip] = dense(candidates[best : best + 1])[0]
        self._own[clip] = candidates @ self._vectors[clip]
        self.total = others + self._vectors[clip]


class JointChoice:
    """The regions of all classes. `improve` never lowers their value."""

    def __init__(
        self, cliques: Sequence[Clique], unary: NDArray, attraction: float, repulsion: float
    ) -> None:
        self._cliques = cliques
        self._attraction, self._repulsion = attraction, repulsion
        self._classes = [ClassChoice(c.bags, unary[c.clips].argmax(axis=1)) for c in cliques]

    @property
    def choice(self) -> NDArray[np.intp]:
        return np.concatenate([chosen.choice for chosen in self._classes])

    @property
    def totals(self) -> NDArray[np.float64]:
        """(C, E): the sum of each class's chosen regions."""
        return np.stack([chosen.total for chosen in self._classes])

    def pairwise_value(self) -> float:
        totals = self.totals
        across = np.square(totals.sum(axis=0)).sum() - np.square(totals).sum()
        within = sum(chosen.likeness() for chosen in self._classes)
        return self._attraction * within - self._repulsion * across

    def improve(self, unary: NDArray, thorough: bool) -> None:
        """Ascend class by class. If `thorough`, also solve each by dual decomposition."""
        for round_ in range(_ASCENT_SWEEPS):
            before = self.choice
            self._improve_each(unary, thorough and round_ == 0)
            # Only the repulsion lets one class's choice change another's.
            if not self._repulsion or np.array_equal(before, self.choice):
                return

    def _improve_each(self, unary: NDArray, thorough: bool) -> None:
        for label, clique in enumerate(self._cliques):
            own = unary[clique.clips].astype(np.float64)
            chosen = self._classes[label]
            if self._repulsion:
                others = self.totals.sum(axis=0) - chosen.total
                own -= 2 * self._repulsion * clique.bags.products(others)
            chosen.ascend(own, self._attraction)
            if thorough and self._attraction and clique.decomposable:
                self._classes[label] = self._challenge(chosen, clique, own)

    def _challenge(self, chosen: ClassChoice, clique: Clique, unary: NDArray) -> ClassChoice:
        choice, _, _ = decompose(unary / (2 * self._attraction), clique.table())
        if np.array_equal(choice, chosen.choice):
            return chosen
        rival = ClassChoice(clique.bags, choice)
        rival.ascend(unary, self._attraction)
        return max(chosen, rival, key=lambda option: option.value(unary, self._attraction))
