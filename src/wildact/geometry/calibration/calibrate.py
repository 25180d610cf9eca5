"""Calibrate a stereo clip, and say how sure the result is."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from wildact.core.errors import ClipRejected
from wildact.core.features import Extent
from wildact.geometry.calibration.methods import by_bundle, by_paper
from wildact.geometry.calibration.opencv_file import read_opencv_rig
from wildact.geometry.calibration.result import Calibration
from wildact.geometry.calibration.survey import Stretch, Survey, survey
from wildact.geometry.rectification import Rectification
from wildact.geometry.rig import Rig
from wildact.settings.stages import CalibrationSettings
from wildact.video.footage import Footage
from wildact.video.viewport import Viewport

# In working pixels. A rig that has sagged stays below this; another rig's file does not.
_MAX_SUPPLIED_ROW_ERROR = 4.0
_MISMATCH = (
    "the views do not match, or are out of step: no one rig explains them. Check `right` and "
    "`layout`, that both views start at the same moment, and that they show more than noise"
)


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
    if calibration_file is not None:
        return _supplied(calibration_file, footage, settings)
    return estimate(survey(footage, settings), footage.extent, settings, seed, focal_px)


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
    method = by_paper if settings.method == "paper" else by_bundle
    found = {
        calibration: shot
        for shot in seen.shots
        if (calibration := method(shot, extent, settings, seed, focal_px))
    }
    if not found:
        raise ClipRejected(_MISMATCH)
    chosen, *others = list(found) if seen.cut else _disagreeing(list(found))
    diagnostics = {
        "pairs": found[chosen].pairs.points.shape[1],
        "row_error_px": _row_error(_rectification(chosen.rig, extent), found[chosen]),
        "cut": seen.cut,
    }
    return replace(
        chosen,
        focal_low_px=min(each.focal_low_px for each in (chosen, *others)),
        focal_high_px=max(each.focal_high_px for each in (chosen, *others)),
        diagnostics=chosen.diagnostics | diagnostics,
    )


def _disagreeing(stretches: list[Calibration]) -> list[Calibration]:
    """Of an uncut clip's stretches, the surest, then those whose intervals leave its value out."""
    surest, *others = sorted(stretches, key=lambda each: each.focal_high_px / each.focal_low_px)
    focal = surest.focal_px
    return [
        surest,
        *(each for each in others if not each.focal_low_px <= focal <= each.focal_high_px),
    ]


def _supplied(path: Path | str, footage: Footage, settings: CalibrationSettings) -> Calibration:
    """The user's rig, checked against the footage wherever that has texture."""
    rig = read_opencv_rig(path, footage.width, footage.height)
    rectification = _rectification(rig, footage.extent)
    seen = survey(footage, settings.model_copy(update={"match_frames": 1}))
    if seen.textured and not seen.shots:
        raise ClipRejected(_MISMATCH)
    diagnostics = {}
    if seen.shots:
        error = diagnostics["row_error_px"] = _row_error(rectification, seen.shots[0])
        if not error < _MAX_SUPPLIED_ROW_ERROR * seen.shots[0].pixel:
            raise ClipRejected(
                f"the calibration {path} leaves the views' rows {error:.1f} px apart. "
                f"Check that it is this rig's, at {footage.width}×{footage.height}, left view first"
            )
    return Calibration(rig, rig.focal_px, rig.focal_px, "supplied", diagnostics=diagnostics)


def _rectification(rig: Rig, extent: Extent) -> Rectification:
    return Rectification(rig, Viewport(extent, round(extent.width), round(extent.height)))


def _row_error(rectification: Rectification, shot: Stretch) -> float:
    (x, y), (u, v) = shot.pairs.points[0].transpose(1, 2, 0)
    rows = rectification.from_source(x, y)[1], rectification.from_source(u, v, right=True)[1]
    return float(np.median(np.abs(rows[0] - rows[1])))
