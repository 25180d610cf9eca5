"""The ways that stereo rigs are built, each as a prior on the rig's parameters.

A general rig can imitate a parallel one at any focal length, and noise then picks one. Weighing
the simple designs against the general ones by their evidence keeps that noise from being believed.
"""

from dataclasses import dataclass, replace

import numpy as np

from wildact.geometry.calibration import model
from wildact.geometry.calibration.bundle import Prior

# Picture lengths are in half diagonals, angles in radians.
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
    centre: float = 0.01
    focal_ratio: float = 0
    decentring: float = 0
    distortion: float = 0
    # What the model leaves out of such cameras, as a standard deviation of log f.
    model_error: float = 0.001

    def prior(self, log_focal: float, log_focal_spread: float) -> Prior:
        mean, spread = np.zeros((2, model.RIG_SIZE))
        mean[model.LOG_FOCAL], spread[model.LOG_FOCAL] = log_focal, log_focal_spread
        spread[model.ROTATION] = self.misalignment, self.toe_in, self.misalignment
        spread[model.BASELINE] = self.baseline
        spread[model.SHIFT] = self.shift
        spread[model.LOG_FOCAL_RATIO] = self.focal_ratio
        spread[model.CENTRE] = self.centre
        spread[model.DISTORTION] = self.distortion
        spread[model.WAVINESS] = self.distortion / 3
        spread[model.DECENTRING[0]] = spread[model.DECENTRING[1]] = self.decentring
        return Prior(mean, spread)


_SHIFTED = (_FILM_SHIFT, 0.0)
_UNMATCHED = Design(
    "unmatched cameras",
    share=0.1,
    toe_in=0.04,
    misalignment=0.02,
    baseline=0.05,
    shift=(_FILM_SHIFT, 0.02),
    centre=0.02,
    focal_ratio=0.005,
    decentring=0.002,
    model_error=0.02,
)
_WIDE = Design(
    "one camera, moved", share=0.1, toe_in=0.2, misalignment=0.05, baseline=0.15, model_error=0.012
)

# Loose enough to fit any of the others.
ANY = replace(
    _WIDE,
    name="any",
    share=0.02,
    shift=(_FILM_SHIFT, 0.03),
    centre=0.02,
    focal_ratio=0.02,
    decentring=0.002,
    distortion=0.15,
    model_error=0.02,
)

# Motion can show what two views hide, so these are never ruled out by the pairs alone.
LOOSE = (_UNMATCHED, replace(_UNMATCHED, name="distorting lenses", share=0.2, distortion=0.15))

DESIGNS = (
    Design("parallel", share=0.15),
    Design("parallel, shifted", share=0.15, shift=_SHIFTED),
    Design(
        "rectified",
        share=0.1,
        toe_in=0.004,
        misalignment=0.002,
        baseline=0.01,
        shift=(_FILM_SHIFT, 0.001),
        centre=0.02,
        focal_ratio=0.001,
        decentring=0.001,
        model_error=0.02,
    ),
    Design("toed in", share=0.1, toe_in=0.06),
    Design("toed in, shifted", share=0.03, toe_in=0.06, shift=_SHIFTED),
    Design("matched cameras", share=0.15, toe_in=0.05, misalignment=0.015, baseline=0.06),
    _WIDE,
    *LOOSE,
    ANY,
)
