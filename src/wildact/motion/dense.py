"""Dense optical flow by inverse search (Kroeger et al., ECCV 2016), for pictures of any shape."""

from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

Quality = Literal["coarse", "medium", "fine"]

# The finest pyramid level, and the rounds of variational refinement on each level.
_EFFORT: dict[Quality, tuple[int, int]] = {"coarse": (1, 0), "medium": (1, 5), "fine": (0, 2)}
# OpenCV's pyramid needs a few patches across its coarsest level.
_SMALLEST_SIDE = 48


def dense_flow(
    first: NDArray[np.uint8], second: NDArray[np.uint8], quality: Quality
) -> NDArray[np.float32]:
    """(H, W, 2): how far each pixel of the grey picture `first` moves in x and y."""
    finest_level, refinements = _EFFORT[quality]
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    search.setFinestScale(finest_level)
    search.setVariationalRefinementIterations(refinements)
    height, width = first.shape
    margins = (0, max(_SMALLEST_SIDE - height, 0), 0, max(_SMALLEST_SIDE - width, 0))
    padded = [cv2.copyMakeBorder(one, *margins, cv2.BORDER_REPLICATE) for one in (first, second)]
    flow = search.calc(padded[0], padded[1], None)  # type: ignore[call-overload]
    return np.ascontiguousarray(flow[:height, :width])
