"""Chooses frames by time."""

import numpy as np
from numpy.typing import NDArray

from wildact.video.footage import Footage

_TIE_S = 1e-6


def nearest(times: NDArray[np.float64], moments: NDArray[np.float64]) -> NDArray[np.intp]:
    """For each moment, the position of the nearest of the rising `times`; the earlier if tied."""
    return np.searchsorted((times[:-1] + times[1:]) / 2 + _TIE_S, moments)


def grid(times: NDArray[np.float64], fps: float) -> NDArray[np.float64]:
    """Moments at that rate, from the first frame up to the last."""
    return np.arange(int(times[-1] * fps + 1e-3) + 1) / fps


def at_rate(times: NDArray[np.float64], fps: float) -> NDArray[np.intp]:
    """The positions of the frames nearest to a grid of that rate, each once."""
    half_step = (times[-1] - times[-2]) / 2 - 2 * _TIE_S if len(times) > 1 else 0
    return np.unique(nearest(times, np.arange(int((times[-1] + half_step) * fps) + 1) / fps))


def spread_frames(footage: Footage, seconds: float, each: int) -> NDArray[np.int32]:
    """(windows, each) frame numbers, evenly spread over equal windows of about `seconds`.

    A window that has too few frames repeats some.
    """
    windows = int(np.clip(round(footage.times[-1] / seconds), 1, len(footage.frames)))
    moments = (np.arange(windows * each) + 0.5) * footage.times[-1] / (windows * each)
    positions = np.rint(np.interp(moments, footage.times, np.arange(len(footage.times))))
    return footage.frames[positions.astype(int)].reshape(windows, each)
