"""What a pose file holds."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class PoseTracks:
    """S subjects with K body parts, in each of a video's first T frames.

    points: (S, T, K, 2) in pixels, NaN where a part was not found. confidences: (S, T, K).
    """

    names: list[str]
    parts: list[str]
    points: NDArray[np.float32]
    confidences: NDArray[np.float32]
