"""Which few frames a network gets to see."""

import numpy as np
from numpy.typing import NDArray

from wildact.video.footage import Footage


def spread_frames(footage: Footage, seconds: float, each: int) -> NDArray[np.int32]:
    """(windows, each) frame numbers, evenly spread over equal windows of about `seconds`.

    A window that has too few frames repeats some.
    """
    windows = int(np.clip(round(footage.times[-1] / seconds), 1, len(footage.frames)))
    moments = (np.arange(windows * each) + 0.5) * footage.times[-1] / (windows * each)
    positions = np.rint(np.interp(moments, footage.times, np.arange(len(footage.times))))
    return footage.frames[positions.astype(int)].reshape(windows, each)
