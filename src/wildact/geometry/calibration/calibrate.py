"""Calibrate a stereo clip, and say how sure the result is."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wildact.errors import ClipRejected
from wildact.features.local import Extent
from wildact.geometry.calibration import paper
from wildact.geometry.calibration.canvas import Canvas
from wildact.geometry.calibration.fitting import fit_shot
from wildact.geometry.calibration.posterior import Belief, belief, settle
from wildact.geometry.calibration.result import Calibration, FocalSource
from wildact.geometry.calibration.survey import MIN_MATCHES, Shot, Survey, survey
from wildact.geometry.rectification import Rectification
from wildact.geometry.rig import Rig, camera_matrix, read_opencv_rig
from wildact.settings.calibration import CalibrationSettings
from wildact.video.footage import Footage
from wildact.video.viewport import Viewport

_Z_90 = 1.645
# Evidence is named as the source if it narrows the interval to this share of what it was.
_INFORMATIVE = 0.7
# The median distance between matching rows, in working pixels, past which scene flow fails.
_MAX_ROW_ERROR = 1.5
_MAX_SUPPLIED_ROW_ERROR = 4.0


def calibrate(
    footage: Footage,
    settings: CalibrationSettings,
    seed: int,
    focal_px: float | None = None,
    calibration_file: Path | str | None = None,
) -> Calibration:
    """Raises `ClipRejected` unless the rig rectifies the clip. A file overrides `focal_px`."""
    if not footage.stereo:
        raise ClipRejected("it has one view, and calibration needs two. Give `right` or `layout`")
    if calibration_file is None:
        return estimate(survey(footage, settings), footage.extent, settings, seed, focal_px)
    rig = read_opencv_rig(calibration_file)
    rectification = _rectification(rig, footage.extent)
    shots = survey(footage, settings).shots
    diagnostics = {}
    if shots:
        error = diagnostics["row_error_px"] = _row_error(rectification, shots[0])
        if error > _MAX_SUPPLIED_ROW_ERROR * shots[0].pixel:
            raise ClipRejected(
                f"the calibration {calibration_file} leaves the views' rows {error:.1f} px apart. "
                f"Check that it is this rig's, at {footage.width}×{footage.height}, left view first"
            )
    return Calibration(rig, rig.focal_px, rig.focal_px, "supplied", diagnostics=diagnostics)


def estimate(
    seen: Survey,
    extent: Extent,
    settings: CalibrationSettings,
    seed: int,
    focal_px: float | None = None,
) -> Calibration:
    """The calibration that a clip's matches and tracks support."""
    if not seen.textured:
        raise ClipRejected(
            "there is no texture to calibrate from. Supply the rig's `calibration`, "
            "or list the clip as mono"
        )
    found: list[tuple[Shot, Calibration]] = []
    for shot in seen.shots:
        method = _by_paper if settings.method == "paper" else _by_bundle
        calibration = method(shot, extent, settings, seed, focal_px)
        if calibration is not None:
            found.append((shot, calibration))
    if not found:
        raise ClipRejected(
            "the views do not match, or are out of step: no one rig explains them. "
            "Check `right` and `layout`, and that both views start at the same moment"
        )
    return _over_shots(found, seen.cut)


def _by_bundle(
    shot: Shot, extent: Extent, settings: CalibrationSettings, seed: int, focal_px: float | None
) -> Calibration | None:
    unit = Canvas(extent).unit
    low, high = np.log(2 * np.array([settings.prior_focal_low, settings.prior_focal_high]))
    if focal_px is not None:
        low = high = np.log(focal_px / unit)
    fits = fit_shot(shot, extent, (low + high) / 2, (high - low) / 2 / _Z_90)
    still = belief(fits.still)
    final = belief(fits.moving) if fits.moving else still
    fit = settle(final)
    rig = fits.canvas.rig(fit.rig, final.swapped)
    residual = fits.residual_px(fit)
    if residual > _MAX_ROW_ERROR * shot.pixel:
        return None
    diagnostics = {
        "design": final.candidate.design.name,
        "pairs": shot.pairs.points.shape[1],
        "tracks": sum(each.points.shape[1] for each in fit.segments if len(each.poses) > 1),
        "row_error_px": _row_error(_rectification(rig, extent), shot),
        "zoom": float(np.exp(np.ptp(fits.zoom))),
    }
    if focal_px is not None:
        return Calibration(
            _with_focal(rig, focal_px), focal_px, focal_px, "supplied", diagnostics=diagnostics
        )
    return Calibration(
        rig,
        float(unit * np.exp(final.low + fits.zoom[0])),
        float(unit * np.exp(final.high + fits.zoom[1])),
        _source(still, final, high - low),
        _focal_samples(shot, extent, settings, seed),
        diagnostics,
    )


def _by_paper(
    shot: Shot, extent: Extent, settings: CalibrationSettings, seed: int, focal_px: float | None
) -> Calibration | None:
    centre = Canvas(extent).centre
    if len(shot.matches) < MIN_MATCHES:
        return None
    fundamental, inliers = paper.epipolar_geometry(shot.matches - centre, shot.pixel, 0)
    samples = np.empty(0) if focal_px else _focal_samples(shot, extent, settings, seed)
    if len(inliers) < MIN_MATCHES or not (focal_px or len(samples)):
        return None
    focal = focal_px or paper.mode(samples)
    matrix = camera_matrix(focal, *centre)
    pose = paper.relative_pose(fundamental, inliers, focal)
    rig = Rig(matrix, np.zeros(5), matrix, np.zeros(5), *pose)
    low, high = np.quantile(samples, [0.05, 0.95]) if len(samples) else (focal, focal)
    return Calibration(
        rig,
        float(min(low, focal)),
        float(max(high, focal)),
        "supplied" if focal_px else "stereo",
        samples,
        {"pairs": len(inliers), "row_error_px": _row_error(_rectification(rig, extent), shot)},
    )


def _over_shots(found: list[tuple[Shot, Calibration]], cut: bool) -> Calibration:
    """One rig, and an interval that covers every shot.

    After a cut the rig is the longest shot's. Stretches of an uncut clip that say nothing of the
    focal length are taken to agree with those that do.
    """
    calibrations = [calibration for _, calibration in found]
    if not cut:
        informed = [each for each in calibrations if each.focal_source != "prior"]
        calibrations = sorted(
            informed or calibrations, key=lambda each: each.focal_high_px / each.focal_low_px
        )
        chosen = calibrations[0]
        calibrations = [
            each
            for each in calibrations
            if each is chosen or not each.focal_low_px <= chosen.focal_px <= each.focal_high_px
        ]
    return replace(
        calibrations[0],
        focal_low_px=min(each.focal_low_px for each in calibrations),
        focal_high_px=max(each.focal_high_px for each in calibrations),
        diagnostics=calibrations[0].diagnostics | {"cut": cut},
    )


def _source(still: Belief, final: Belief, prior_width: float) -> FocalSource:
    width = final.high - final.low
    if width > _INFORMATIVE * prior_width:
        return "prior"
    return "motion" if width < _INFORMATIVE * (still.high - still.low) else "stereo"


def _focal_samples(shot: Shot, extent: Extent, settings: CalibrationSettings, seed: int) -> NDArray:
    matches = shot.matches - Canvas(extent).centre
    return paper.focal_samples(matches, shot.pixel, settings.repetitions, seed)


def _with_focal(rig: Rig, focal_px: float) -> Rig:
    """The supplied value to the last digit, which the trip through logarithms loses."""
    return replace(rig, M1=camera_matrix(focal_px, *rig.M1[:2, 2]))


def _rectification(rig: Rig, extent: Extent) -> Rectification:
    return Rectification(rig, Viewport(extent, round(extent.width), round(extent.height)))


def _row_error(rectification: Rectification, shot: Shot) -> float:
    left, right = shot.pairs.points[0].transpose(1, 2, 0)
    rows = rectification.from_source(*left)[1], rectification.from_source(*right, right=True)[1]
    return float(np.median(np.abs(rows[0] - rows[1])))
