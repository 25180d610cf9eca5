"""Tracks as they would be if each headed down the picture, and not to its left.

Seen from above, an action is the same whichever way it faces. Turning by quarters and mirroring
only reorders a track's vector, so this is another view of stored tracks, and costs no disk.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from wildact.core.features import LocalFeatures
from wildact.features.tracks.descriptor import mirrored_vectors, quarter_turned_vectors, travel


def view(features: LocalFeatures) -> LocalFeatures:
    return replace(features, vector=turned_vectors(features.vector))


def turned_vectors(vectors: NDArray[np.uint8]) -> NDArray[np.uint8]:
    vectors = vectors.copy()
    x, y = travel(vectors).T
    quarters = np.where(np.abs(x) > np.abs(y), np.where(x > 0, 1, 3), np.where(y < 0, 2, 0))
    for done in range(3):
        vectors[quarters > done] = quarter_turned_vectors(vectors[quarters > done])
    leftward = travel(vectors)[:, 0] < 0
    vectors[leftward] = mirrored_vectors(vectors[leftward])
    return vectors
