"""Whether footage is like any that a model was trained on, by the distance to the nearest."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from wildact.classifiers.kernels import compare

_MOST_EXAMPLES = 2000
# Of training clips, this share lies within the limit of the other groups' clips.
_FAMILIAR_SHARE = 0.9
# Clips nearer than this share of the usual distance are twins, such as mirror images.
_TWINS = 0.3
# A value's spread among clips counts as at least this share of the usual spread.
_LEAST_SPREAD = 0.5
# With N clips the limit is in doubt, and is widened by this over N.
_DOUBT = 3.0
# Takes of one scene can be nearly alike. So the limit is at least this root mean square difference,
# in deviations of the local features.
_LEAST_LIMIT = 0.12
# At the limit, a label is as likely as not to be right. Its logit falls so fast within and beyond.
_STEEP, _GENTLE = 30, 4


@dataclass(frozen=True)
class Familiarity:
    """`scales` has each kind's, by name. `examples` (N, D) are scaled so that the limit is 1."""

    scales: dict[str, NDArray[np.float32]]
    examples: NDArray[np.float32]

    @classmethod
    def fit(
        cls, kinds: Mapping[str, NDArray], weights: Mapping[str, float], groups: NDArray
    ) -> Self:
        """`kinds` has (N, d) short vectors of each."""
        rows = slice(None, None, len(groups) // _MOST_EXAMPLES + 1)
        scales = {}
        for name, vectors in kinds.items():
            spreads = vectors[rows].std(axis=0)
            usual = np.sqrt(np.mean(spreads**2)) or 1
            scales[name] = (weights[name] / len(spreads)) ** 0.5 / np.hypot(
                spreads, _LEAST_SPREAD * usual
            )
        examples = np.hstack(
            [kinds[name][rows] * scale for name, scale in scales.items()], dtype=np.float32
        )
        groups = groups[rows] if len(set(groups[rows])) > 1 else np.arange(len(examples))
        apart = np.sqrt(compare("rbf", examples, examples))
        related = (groups[:, None] == groups) | (apart < _TWINS * np.median(apart))
        nearest = np.where(related, apart.max(), apart).min(axis=1)
        usual = np.quantile(nearest, _FAMILIAR_SHARE) * (1 + _DOUBT / len(examples))
        least = _LEAST_LIMIT * np.linalg.norm(np.concatenate(list(scales.values())))
        limit = np.float32(max(usual, least))
        return cls(
            {name: (s / limit).astype(np.float32) for name, s in scales.items()}, examples / limit
        )

    def distances(self, kinds: Mapping[str, NDArray]) -> NDArray[np.float32]:
        """(N,). Footage that is farther than 1 is unfamiliar."""
        vectors = np.hstack([kinds[name] * scale for name, scale in self.scales.items()])
        return np.sqrt(compare("rbf", vectors, self.examples).min(axis=1))

    def ceiling(self, distances: NDArray) -> NDArray:
        """The most that a probability can be at each distance. Few examples give no certainty."""
        logits = np.where(distances > 1, _GENTLE, _STEEP) * (1 - distances)
        return np.minimum(expit(logits), 1 - 1 / (len(self.examples) + 2) ** 1.5)
