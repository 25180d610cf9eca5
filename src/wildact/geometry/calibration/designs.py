"""The ways that stereo rigs are built, each as a prior on the rig's parameters.

A general rig can imitate a parallel one at any focal length, and noise then picks one. Weighing
the simple designs against the general ones by their evidence keeps that noise from being believed.
"""

from dataclasses import dataclass

import numpy as np

from wildact.geometry.calibration import model
from wildact.geometry.calibration.bundle import Prior

# Picture lengths are in half diagonals, angles in radians.
_CENTRE = 0.02
_FILM_SHIFT = 0.05


@dataclass(frozen=True)
class Design:
    """`share` is how common it is taken to be. The rest are standard deviations about zero."""

    name: str
    share: float
    toe_in: float = 0
    misalignment: float = 0
    baseline: float = 0
    shift: tuple[float, float] = (0, 0)
    focal_ratio: float = 0
    distortion: float = 0

    def prior(self, log_focal: float, log_focal_spread: float) -> Prior:
        mean, spread = np.zeros((2, model.RIG_SIZE))
        mean[model.LOG_FOCAL], spread[model.LOG_FOCAL] = log_focal, log_focal_spread
        spread[model.ROTATION] = self.misalignment, self.toe_in, self.misalignment
        spread[model.BASELINE] = self.baseline
        spread[model.SHIFT] = self.shift
        spread[model.LOG_FOCAL_RATIO] = self.focal_ratio
        spread[model.CENTRE] = _CENTRE
        spread[model.DISTORTION] = self.distortion
        spread[model.WAVINESS] = self.distortion / 3
        return Prior(mean, spread)


# Loose enough to fit any of the others.
ANY = Design("any", 0.02, 0.3, 0.1, 0.2, (_FILM_SHIFT, 0.03), 0.02, 0.15)

DESIGNS = (
    Design("parallel", 0.15),
    Design("parallel, shifted", 0.15, shift=(_FILM_SHIFT, 0)),
    Design("toed in", 0.1, 0.06),
    Design("toed in, shifted", 0.03, 0.06, shift=(_FILM_SHIFT, 0)),
    Design("matched cameras", 0.2, 0.06, 0.02, 0.07),
    Design("one camera, moved", 0.05, 0.3, 0.1, 0.2),
    Design("unmatched cameras", 0.1, 0.04, 0.02, 0.05, (_FILM_SHIFT, 0.02), 0.005),
    Design("distorting lenses", 0.2, 0.04, 0.02, 0.05, (0.03, 0.02), 0.005, 0.15),
    ANY,
)
