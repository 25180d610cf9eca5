"""The length of 2D vectors, the same in every run."""

import numpy as np
from numpy.typing import NDArray


def magnitude(x: NDArray, y: NDArray) -> NDArray[np.float32]:
    """`cv2.magnitude` rounds by where its arrays lie in memory, and `np.hypot` is far slower."""
    return np.sqrt(x * x + y * y)
