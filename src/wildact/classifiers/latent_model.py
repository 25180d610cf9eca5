"""A trained model of Shapovalova et al. (ECCV 2012): Eq. 2's weights, and inference by Eq. 15."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wildact.classifiers.bags import Bags, dense


@dataclass(frozen=True)
class LatentModel:
    """whole_weights: (C, D). region_weights: (C, E).
    prototypes: (C, E), the mean of the regions that training chose in each class.
    """

    whole_weights: NDArray[np.float32]
    region_weights: NDArray[np.float32]
    prototypes: NDArray[np.float32]

    def region_scores(self, bags: Bags) -> NDArray[np.float32]:
        """(N, R, C)."""
        return bags.scores(self.whole_weights, self.region_weights) + bags.bonus[..., None]

    def scores(self, bags: Bags) -> NDArray[np.float32]:
        """(N, C): each class at its best region."""
        return self.region_scores(bags).max(axis=1)

    def locate(self, bags: Bags, classes: NDArray) -> NDArray[np.intp]:
        """(N,): each clip's best region for the given class."""
        return self.region_scores(bags)[np.arange(len(bags)), :, classes].argmax(axis=1)

    def roi_similarity(self, bags: Bags, classes: NDArray) -> NDArray[np.float32]:
        """(N,): that region's mean product with those chosen in the class's training clips."""
        regions = dense(bags.chosen(self.locate(bags, classes)))
        return np.einsum("ne,ne->n", regions, self.prototypes[classes])
