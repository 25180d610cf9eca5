"""Dense optical flow by inverse search (Kroeger et al., ECCV 2016), for pictures of any shape."""

from functools import lru_cache
from typing import Literal, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Quality = Literal["coarse", "medium", "brisk", "sharp", "fine"]


class _Effort(NamedTuple):
    finest_level: int
    patch: int
    stride: int
    refinements: int
    smoothness: float


_EFFORT: dict[Quality, _Effort] = {
    "coarse": _Effort(1, 8, 4, 0, 20),
    "medium": _Effort(1, 8, 4, 5, 20),
    # Small patches and little smoothing keep thin limbs, at a fraction of the cost of "fine".
    "brisk": _Effort(1, 4, 3, 2, 7),
    "sharp": _Effort(1, 4, 3, 5, 7),
    "fine": _Effort(0, 8, 4, 2, 20),
}
# OpenCV's pyramid needs a few patches across its coarsest level.
_SMALLEST_SIDE = 48


def dense_flow(
    first: NDArray[np.uint8], second: NDArray[np.uint8], quality: Quality
) -> NDArray[np.float32]:
    """(H, W, 2): how far each pixel of the grey picture `first` moves in x and y."""
    height, width = first.shape
    margins = (0, max(_SMALLEST_SIDE - height, 0), 0, max(_SMALLEST_SIDE - width, 0))
    padded = [cv2.copyMakeBorder(one, *margins, cv2.BORDER_REPLICATE) for one in (first, second)]
    flow = _search(quality, first.shape).calc(padded[0], padded[1], None)  # type: ignore[call-overload]
    return np.ascontiguousarray(flow[:height, :width])


@lru_cache(maxsize=8)
def _search(quality: Quality, _shape: tuple[int, ...]) -> cv2.DISOpticalFlow:
    """It keeps its buffers, and adapts its settings to the first shape that it sees."""
    effort = _EFFORT[quality]
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    search.setFinestScale(effort.finest_level)
    search.setPatchSize(effort.patch)
    search.setPatchStride(effort.stride)
    search.setVariationalRefinementIterations(effort.refinements)
    search.setVariationalRefinementAlpha(effort.smoothness)
    return search


def halved(field: NDArray) -> NDArray[np.float32]:
    """The mean of each 2 x 2 pixels."""
    means = cv2.resize(field, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.asarray(means, np.float32)


def magnitude(x: NDArray, y: NDArray) -> NDArray[np.float32]:
    """`cv2.magnitude` rounds by where its arrays lie in memory, and `np.hypot` is far slower."""
    return np.sqrt(x * x + y * y)
