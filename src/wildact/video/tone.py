"""Brings HDR pictures to the look of ordinary video.

The curves are those of ITU-R BT.2100, and diffuse white is at 203 cd/m² as in BT.2408.
"""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

PQ, HLG = 16, 18  # FFmpeg's codes for the two transfer curves
_WHITE_NITS = 203
_KNEE = 0.75  # brighter than this share of diffuse white is squeezed, not clipped
_GAMMA = 2.4
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


def tone_map(codes: NDArray[np.uint16], curve: int) -> NDArray[np.uint8]:
    """(H, W) luma or (H, W, 3) BT.2020 RGB in, and the same in BT.709 out."""
    if codes.ndim == 2:
        return _greys(curve)[codes]
    return _shown(np.maximum(cv2.transform(_light(curve)[codes], _BT2020_TO_BT709), 0))


def _shown(light: NDArray) -> NDArray[np.uint8]:
    excess = np.maximum(light - _KNEE, 0)
    light = np.minimum(light, _KNEE) + excess / (1 + excess / (1 - _KNEE))
    return (255 * light ** (1 / _GAMMA) + 0.5).astype(np.uint8)


@cache
def _greys(curve: int) -> NDArray[np.uint8]:
    return _shown(_light(curve))


@cache
def _light(curve: int) -> NDArray[np.float32]:
    """Displayed light for each 16-bit code, with diffuse white at 1."""
    code = np.linspace(0, 1, 2**16)
    if curve == PQ:
        root = code ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        nits = 10000 * ratio ** (1 / 0.1593017578125)
    else:
        upper = (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(code <= 0.5, code**2 / 3, upper) ** 1.2
    return (nits / _WHITE_NITS).astype(np.float32)
