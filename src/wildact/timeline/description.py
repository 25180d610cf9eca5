"""A short vector for each step: what the features around it are, and how they are spread."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wildact.core.subjects import principal_variances
from wildact.encoding.codebooks import Codebook
from wildact.storage.state import State
from wildact.timeline.steps import Steps

LAYOUT = "layout"
_LAYOUT_WINDOW_S = -0.2, 0.2
_SAMPLED_BLOCKS, _SAMPLED_STEPS = 60, 4000
_POWER_ITERATIONS = 3


@dataclass(frozen=True)
class Reduction:
    """Centres (D,) vectors and projects them on a (D, d) basis, to a total variance of 1."""

    centre: NDArray[np.float32]
    basis: NDArray[np.float32]

    @classmethod
    def principal(cls, vectors: NDArray, most: int, rng: np.random.Generator) -> Self:
        centre = vectors.mean(axis=0)
        centred = vectors - centre
        basis = rng.standard_normal((len(centre), min(most, len(centre))), np.float32)
        # Subspace iteration: a ridge does not mind how the axes are turned within it.
        for _ in range(_POWER_ITERATIONS):
            basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
        return cls(centre, basis / (np.sqrt((centred @ basis).var(axis=0).sum()) + 1e-4))

    @classmethod
    def standard(cls, vectors: NDArray) -> Self:
        scales = (vectors.std(axis=0) + 1e-3) * vectors.shape[1] ** 0.5
        return cls(vectors.mean(axis=0), np.diag(1 / scales))

    def __call__(self, vectors: NDArray) -> NDArray[np.float32]:
        return (vectors - self.centre) @ self.basis


@dataclass(frozen=True)
class Describer:
    """`reaches` are how far, in seconds, each feature is pooled to both sides of a step.

    `parts` has a reduction for each feature, and one for the layout of the first.
    """

    codebooks: Mapping[str, Codebook]
    reaches: dict[str, float]
    parts: dict[str, Reduction]

    @classmethod
    def fit(
        cls,
        codebooks: Mapping[str, Codebook],
        recordings: Sequence[Steps],
        reach: float,
        dimensions: int,
        rng: np.random.Generator,
    ) -> Self:
        blocks = [(steps, block) for steps in recordings for block in steps.blocks()]
        blocks = blocks[:: len(blocks) // _SAMPLED_BLOCKS + 1]
        every = sum(len(steps.times[block]) for steps, block in blocks) // _SAMPLED_STEPS + 1
        # Measures are steady enough by themselves.
        reaches = {
            name: max(reach * (not codebook.of_measures), _least_reach(name, blocks))
            for name, codebook in codebooks.items()
        }
        plain = cls(codebooks, reaches, {})
        sampled = [plain._raw(steps, slice(b.start, b.stop, every)) for steps, b in blocks]
        raw = {name: np.vstack([each[name] for each in sampled]) for name in sampled[0]}
        parts = {
            name: Reduction.principal(raw[name], _components(codebook, dimensions), rng)
            for name, codebook in codebooks.items()
        }
        return cls(codebooks, reaches, parts | {LAYOUT: Reduction.standard(raw[LAYOUT])})

    @classmethod
    def load(cls, codebooks: Mapping[str, Codebook], state: State) -> Self:
        parts = {name: Reduction(**part) for name, part in state["parts"].items()}
        return cls(codebooks, state["reaches"], parts)

    def state(self) -> State:
        return {"reaches": self.reaches, "parts": {k: vars(v) for k, v in self.parts.items()}}

    def only(self, parts: Collection[str]) -> Self:
        reaches, kept = (
            {k: v for k, v in d.items() if k in parts} for d in (self.reaches, self.parts)
        )
        return replace(self, reaches=reaches, parts=kept)  # type: ignore[arg-type]

    @property
    def owners(self) -> NDArray[np.str_]:
        """(D,): the part that each column of a description belongs to."""
        return np.repeat(list(self.parts), [part.basis.shape[1] for part in self.parts.values()])

    def __call__(self, steps: Steps) -> NDArray[np.float32]:
        """(T, D)"""
        described = np.empty((len(steps), len(self.owners)), np.float32)
        for block in steps.blocks():
            raw = self._raw(steps, block)
            described[block] = np.hstack([part(raw[name]) for name, part in self.parts.items()])
        return described

    def _raw(self, steps: Steps, block: slice) -> dict[str, NDArray[np.float32]]:
        raw = {
            name: steps.encoded(block, name, (-reach, reach), self.codebooks[name])
            for name, reach in self.reaches.items()
        }
        first = next(iter(self.codebooks))
        return raw | {LAYOUT: _layout(steps.pooled(block, first, _LAYOUT_WINDOW_S, "moments", 6))}


def _components(codebook: Codebook, dimensions: int) -> int:
    """Ranges have three values a measure, and the trees see them all."""
    return (
        max(min(dimensions // 2, codebook.bin_width // 3), 1)
        if codebook.of_measures
        else dimensions
    )


def _layout(moments: NDArray) -> NDArray[np.float32]:
    """How many features there are, how far from the middle, and their spread along and across.

    None of it changes when the scene is turned. It shrinks toward 0 where features are few.
    """
    count = moments[:, 0]
    x, y, xx, xy, yy = moments[:, 1:].T / np.maximum(count, 1e-6)
    variances = principal_variances(xx - x * x, xy - x * y, yy - y * y)
    sizes = np.sqrt(np.clip([x * x + y * y, *variances], 0, None))
    return np.column_stack([np.log1p(count), np.sqrt(count), *sizes * np.sqrt(count / (count + 1))])


def _least_reach(feature: str, blocks: Sequence[tuple[Steps, slice]]) -> float:
    """A network gives a feature only every few seconds, and no step may fall between two."""
    gaps = [np.zeros(1)]
    for steps, block in blocks:
        frames = steps.frames[block.start : block.stop + 1]
        if (bins := steps.bins(feature, frames[0], frames[-1])) is not None:
            places = np.searchsorted(steps.frames, bins.frames[:, 0], "right") - 1
            gaps.append(np.diff(steps.times[np.unique(places)]))
    return round(0.75 * float(np.median(np.concatenate(gaps))), 3)
