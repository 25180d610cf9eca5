"""The table of encodings. A new one is a frozen dataclass of arrays, and a line here."""

from typing import ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from wildact.encoding.fisher import Fisher
from wildact.encoding.mean import Mean
from wildact.encoding.words import Words


class Method(Protocol):
    """SPARSE: whether most of a region's sum is zero.

    WANTED_EACH, NEEDED_EACH: training features for each unit of `size`, at best and at least.
    """

    SPARSE: ClassVar[bool]
    WANTED_EACH: ClassVar[int]
    NEEDED_EACH: ClassVar[int]

    @classmethod
    def fit(cls, points: NDArray[np.float32], size: int, rng: np.random.Generator) -> Self: ...

    @property
    def width(self) -> int: ...

    def sums(self, points: NDArray[np.float32], members: NDArray[np.bool_]) -> NDArray:
        """(M, width): the sum of the codes of (N, d) points, over each of (M, N) subsets."""
        ...

    def balance(self, sums: NDArray[np.float32]) -> NDArray[np.float32]:
        """The method's own normalisation of (M, width) sums, before each gets unit length."""
        ...


METHODS: dict[str, type[Method]] = {"words": Words, "fisher": Fisher, "mean": Mean}
