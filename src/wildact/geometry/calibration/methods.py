"""The two ways to calibrate one shot. Each gives None if no rig explains its views."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from wildact.core.errors import ClipRejected
from wildact.core.features import Extent
from wildact.geometry.calibration import paper
from wildact.geometry.calibration.canvas import Canvas
from wildact.geometry.calibration.fitting import Fits, fit_shot
from wildact.geometry.calibration.posterior import Belief, belief, settle
from wildact.geometry.calibration.result import Calibration, FocalSource
from wildact.geometry.calibration.survey import MIN_MATCHES, Stretch
from wildact.geometry.rectification import rectified_axes
from wildact.geometry.rig import Rig, camera_matrix
from wildact.settings.stages import CalibrationSettings

_Z_90 = 1.645
# The footage is the source if it narrows the prior's interval to this share,
_FIXED = 0.5
# and its motion is, if that narrows the pairs' interval to this share.
_NARROWED = 0.7
# An interval of log f wider than this says little.
_VAGUE = 0.7
# In working pixels. Past this, scene flow would fail.
_MAX_RESIDUAL = 1.0


def by_bundle(
    shot: Stretch, extent: Extent, settings: CalibrationSettings, seed: int, focal_px: float | None
) -> Calibration | None:
    unit = Canvas(extent).unit
    low, high = np.log(2 * np.array([settings.prior_focal_low, settings.prior_focal_high]))
    if focal_px:
        low = high = np.log(focal_px / unit)
    fits = fit_shot(shot, extent, (low + high) / 2, (high - low) / 2 / _Z_90)
    believed, source = _weigh_motion(fits)
    fit = settle(believed)
    if not fit.residual * unit < _MAX_RESIDUAL * shot.pixel:
        return None
    rig = fits.canvas.rig(fit.rig, believed.swapped)
    diagnostics = {
        "design": believed.candidate.design.name,
        "tracks": sum(each.points.shape[1] for each in fit.segments if len(each.poses) > 1),
        "zoom": float(np.exp(2 * fits.zoom)),
    }
    if focal_px:
        # The trip through logarithms loses the last digit.
        rig = replace(rig, M1=camera_matrix(focal_px, *rig.M1[:2, 2]))
        return Calibration(rig, focal_px, focal_px, "supplied", diagnostics=diagnostics)
    return Calibration(
        rig,
        float(unit * np.exp(believed.low - fits.zoom)),
        float(unit * np.exp(believed.high + fits.zoom)),
        source if believed.width < _FIXED * (high - low) else "prior",
        _focal_samples(shot, extent, settings, seed),
        diagnostics,
    )


def by_paper(
    shot: Stretch, extent: Extent, settings: CalibrationSettings, seed: int, focal_px: float | None
) -> Calibration | None:
    """The interval is only the spread of the repetitions, which need not hold the truth."""
    if len(shot.matches) < MIN_MATCHES:
        return None
    centre = Canvas(extent).centre
    fundamental, inliers = paper.epipolar_geometry(shot.matches - centre, shot.pixel, 0)
    samples = np.empty(0) if focal_px else _focal_samples(shot, extent, settings, seed)
    if len(inliers) < max(MIN_MATCHES, len(shot.matches) / 4) or not (focal_px or len(samples)):
        return None
    focal = focal_px or paper.mode(samples)
    matrix = camera_matrix(focal, *centre)
    pose = paper.relative_pose(fundamental, inliers, focal)
    rig = Rig(matrix, np.zeros(5), matrix, np.zeros(5), *pose)
    try:
        rectified_axes(rig)
    except ClipRejected as reason:
        raise ClipRejected(
            f"the published method, at a focal length of {focal:.0f} px, puts one camera in front "
            "of the other. Set calibration.method to bundle, or supply the rig's `calibration`"
        ) from reason
    if focal_px:
        return Calibration(rig, focal, focal, "supplied")
    low, high = np.quantile(samples, [0.05, 0.95])
    return Calibration(rig, float(min(low, focal)), float(max(high, focal)), "stereo", samples)


def _weigh_motion(fits: Fits) -> tuple[Belief, FocalSource]:
    """Motion that says little of f still has noise to fit, and would only move the interval."""
    still = belief(fits.still)
    if not fits.moving:
        return still, "stereo"
    moving = belief(fits.moving)
    if moving.width < _NARROWED * still.width:
        return moving, "motion"
    if moving.width < _VAGUE or still.width < _VAGUE:
        return moving, "stereo"
    return replace(moving, low=still.low, middle=still.middle, high=still.high), "stereo"


def _focal_samples(
    shot: Stretch, extent: Extent, settings: CalibrationSettings, seed: int
) -> NDArray:
    matches = shot.matches - Canvas(extent).centre
    return paper.focal_samples(matches, shot.pixel, settings.repetitions, seed)
