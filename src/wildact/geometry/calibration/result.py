"""What calibration finds."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from wildact.geometry.rig import Rig

FocalSource = Literal["supplied", "stereo", "motion", "prior"]


@dataclass(frozen=True, eq=False)
class Calibration:
    """A rig, and how sure its focal length is. Lengths are in the source's pixels.

    focal_low_px, focal_high_px: a 90% interval, which covers every zoom and shot of the clip.
    focal_samples_px: the paper's repeated estimates; none if the focal length was supplied.
    diagnostics: JSON values that say what the estimate rests on.
    """

    rig: Rig
    focal_low_px: float
    focal_high_px: float
    focal_source: FocalSource
    focal_samples_px: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    diagnostics: dict[str, Any] = field(default_factory=dict)

    @property
    def focal_px(self) -> float:
        return self.rig.focal_px

    @property
    def k1(self) -> float:
        """The left lens's radial distortion near its centre, as OpenCV's first coefficient."""
        denominator = self.rig.D1[5] if len(self.rig.D1) > 5 else 0
        return float(self.rig.D1[0] - denominator)

    @property
    def shift_px(self) -> float:
        """How far the right view's principal point lies to the right of the left view's."""
        return float(self.rig.M2[0, 2] - self.rig.M1[0, 2])
