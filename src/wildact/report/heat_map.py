"""A glow over the features that speak for the label."""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.evidence import Heat
from wildact.video.footage import Footage
from wildact.video.viewport import Viewport, viewport

_CELLS, _BLUR_CELLS, _REACH_S = 48 * 48, 1.5, 0.25
_SAMPLED_FRAMES = 24
# From the faintest to the hottest, which covers this much of what is beneath.
_COLOURS, _OPACITY = np.array([(255, 70, 0), (255, 235, 60)], np.float32), 0.6
_FAINTEST = 0.15


class HeatMap:
    def __init__(self, heat: Heat, footage: Footage, view: Viewport) -> None:
        order = np.argsort(heat.frames, kind="stable")
        self._frames, self._weights = heat.frames[order], heat.weights[order]
        self._grid, self._size = viewport(footage.extent, _CELLS), (view.width, view.height)
        x, y = (np.rint(each).astype(int) for each in self._grid.from_source(*heat.points[order].T))
        self._cells = np.ravel_multi_index((y, x), (self._grid.height, self._grid.width), "clip")
        self._reach = _REACH_S * len(footage.times) / max(footage.times[-1], _REACH_S)
        some = self._frames[:: len(order) // _SAMPLED_FRAMES + 1]
        peaks = [float(self._levels(n).max()) for n in some]
        self._hottest = float(np.quantile(peaks or [1.0], 0.75))

    def __call__(self, picture: NDArray[np.uint8], frame: int) -> None:
        """Draws on that frame's RGB picture, in place."""
        levels = np.minimum(self._levels(frame) / self._hottest, 1)
        if levels.max() > _FAINTEST:
            cover = cv2.resize(
                _OPACITY * (levels - _FAINTEST).clip(0) / (1 - _FAINTEST), self._size
            )
            glow = (_COLOURS[0] + levels[..., None] * (_COLOURS[1] - _COLOURS[0])).astype(np.uint8)
            picture[:] = cv2.blendLinear(cv2.resize(glow, self._size), picture, cover, 1 - cover)

    def _levels(self, frame: int) -> NDArray[np.float32]:
        near = slice(*np.searchsorted(self._frames, [frame - self._reach, frame + self._reach]))
        sums = np.bincount(
            self._cells[near], self._weights[near], self._grid.width * self._grid.height
        )
        grid = sums.reshape(self._grid.height, -1).astype(np.float32)
        return np.asarray(cv2.GaussianBlur(grid, (0, 0), _BLUR_CELLS))
