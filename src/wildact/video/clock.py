"""Turns a stream's timestamps into seconds that always rise, whatever the file says."""

import av
import numpy as np
from numpy.typing import NDArray

ROUNDING_S = 0.0011  # Matroska and FLV keep times in milliseconds
_LONGEST_PAUSE_S = 7 * 24 * 3600  # a longer step between frames is a break in the clock
_MPEG_TICK_S = 1 / 90000  # that clock has 33 bits, so a step of over 32 bits is a step back


class Clock:
    """`tick` is a timestamp's unit in seconds, and `rate` stands in for timestamps that fail.

    `origin` is the timestamp of the file's first frame, and `end` the time at which the latest
    frame ends. The clock is `steady` until a timestamp is out of line.
    """

    def __init__(self, tick: float, rate: float) -> None:
        self.tick = tick
        self.origin: int | None = None
        self.end = 0.0
        self.steady = True
        self._rate = rate
        self._longest_pause = 2**32 * tick if tick == _MPEG_TICK_S else _LONGEST_PAUSE_S
        self._offset = 0.0
        self._time: float | None = None

    def read(self, frame: av.VideoFrame) -> float:
        """Seconds from the file's first frame to this, the next one."""
        stamp, previous, step = frame.best_effort_timestamp, self._time, 1 / self._rate
        time = 0.0 if previous is None else previous + step
        if stamp is not None:
            if self.origin is None:
                self.origin, self._offset = stamp, time
            stated = (stamp - self.origin) * self.tick + self._offset
            if previous is None or 0 < stated - previous <= self._longest_pause:
                time = stated
            else:
                self.steady = False
                if abs(stated - previous) > 1:  # recordings joined, each with its own clock
                    self._offset += time - stated
        self._time = time
        self.end = time + max((frame.duration or 0) * self.tick, step)
        return time

    def unrounded(self, times: NDArray[np.float64]) -> NDArray[np.float64]:
        """Undo a container's rounding, so that it cannot change which frames are chosen."""
        regular = times[:1] + np.arange(len(times)) / self._rate
        slack = min(1.1 * self.tick, ROUNDING_S)
        return regular if np.allclose(times, regular, rtol=0, atol=slack) else times
