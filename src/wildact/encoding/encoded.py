"""What the encodings hand to the classifiers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

# Word histograms of regions are sparse; Fisher vectors are dense.
type Matrix = NDArray[np.float32] | csr_array


@dataclass(frozen=True)
class Encoded:
    """One clip under one codebook. A vector is zero if it sums nothing, and else has unit length,
    unless it holds ranges.

    whole: (D,), the whole clip with its space-time blocks.
    regions: (R, E), one row for each candidate region, where candidates were given.
    """

    whole: NDArray[np.float32]
    regions: Matrix | None = None


@dataclass(frozen=True)
class Sample:
    """One clip as a classifier sees it: an encoding for each kind of feature, by name.

    prior: (R,), the candidates' own scores, where candidates were given.
    """

    kinds: dict[str, Encoded]
    prior: NDArray[np.float32] | None = None

    def only(self, kinds: Collection[str]) -> Sample:
        return Sample(
            {name: each for name, each in self.kinds.items() if name in kinds}, self.prior
        )


def stacked(samples: Sequence[Sample], kinds: Collection[str]) -> dict[str, NDArray[np.float32]]:
    """(N, D) whole vectors of each kind."""
    return {name: np.array([sample.kinds[name].whole for sample in samples]) for name in kinds}
