"""A sample of training features whose cost does not grow with the number or length of clips."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wildact.storage.features import FeatureFile

# More clips than this are read only if these have too few features.
_ENOUGH_CLIPS = 400


def sample_features(
    files: Sequence[FeatureFile], wanted: int, rng: np.random.Generator
) -> tuple[NDArray, NDArray[np.float32]]:
    """(N, D) vectors and their (N, 3) places, shuffled. Clips give equal shares where they can.

    N is `wanted`, or all there are. At least one file must have features.
    """
    shuffled = [files[index] for index in rng.permutation(len(files)) if len(files[index])]
    needed = int(np.searchsorted(np.cumsum([len(file) for file in shuffled]), wanted)) + 1
    chosen = sorted(shuffled[: max(needed, _ENOUGH_CLIPS)], key=len)
    vectors, places = [], []
    for index, file in enumerate(chosen):
        # Short clips come first, and leave what they cannot fill to the longer ones.
        features = file.sample(wanted // (len(chosen) - index), rng)
        wanted -= len(features)
        vectors.append(features.vector)
        places.append(file.extent.relative(features))
    order = rng.permutation(sum(map(len, vectors)))
    return np.concatenate(vectors)[order], np.concatenate(places)[order]
