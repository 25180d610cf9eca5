"""Which values of a deep sensor are black and white."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.video.views import Levels

_SENSOR_WHITES = (2**8 - 1, 2**10 - 1, 2**12 - 1, 2**14 - 1)
# A picture that spans less of the range than this is stretched, as a thermal camera's must be.
_NARROW = 1 / 8
# Room for what the samples did not show, as a share of what they did.
_HEADROOM = 0.1
SAMPLES = 8


def find_levels(samples: Sequence[NDArray], white: float | None = None) -> Levels:
    """Without `white` it is guessed: laboratory cameras put 10 to 14 bits in 16-bit files."""
    fractions = samples[0].dtype.kind == "f"
    if white is None:
        peak = max(float(pixels.max()) for pixels in samples)
        whites = (1,) * fractions + _SENSOR_WHITES
        white = next((each for each in whites if peak <= each), max(peak, 2**16 - 1))
    # Dead and hot pixels say nothing about the scene.
    cleaned = [cv2.medianBlur(pixels.astype(np.float32), 3) for pixels in samples]
    low, high = min(float(p.min()) for p in cleaned), max(float(p.max()) for p in cleaned)
    if low == high or (high - low >= _NARROW * white and low >= 0):
        return Levels(0.0, float(white))
    # One count never becomes more than one grey level, so noise does not become a picture.
    half = max((high - low) * (0.5 + _HEADROOM), 0 if fractions else 127.5)
    return Levels((low + high) / 2 - half, (low + high) / 2 + half)
