"""Fit each design of rig to one shot: first to its pairs, then to its motion as well."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from wildact.core.features import Extent
from wildact.geometry.calibration import model, zoom
from wildact.geometry.calibration.background import background, rigid_part
from wildact.geometry.calibration.bundle import Fit, Prior, adjust
from wildact.geometry.calibration.canvas import Canvas
from wildact.geometry.calibration.designs import ANY, DESIGNS, LOOSE, Design
from wildact.geometry.calibration.noise import trusted
from wildact.geometry.calibration.segment import Segment
from wildact.geometry.calibration.starts import first_fit
from wildact.geometry.calibration.survey import Stretch

# A pair is a mismatch if its squared residual is this many medians.
_MISMATCH = 100.0
# Distortion soaks up a few percent of any real rig's misfit, and biases f in doing so. It counts as
# supported only if it removes this share of the cost.
_DISTORTION_TOLL = 0.08
# Designs this far behind the best in log evidence are not fitted again.
_HOPELESS = 6.0
# How much further up, in log f, a second solution is sought.
_RESTART = 0.6


@dataclass(frozen=True)
class Candidate:
    design: Design
    prior: Prior
    fit: Fit

    @property
    def log_weight(self) -> float:
        toll = _DISTORTION_TOLL * self.fit.cost if self.design.distortion else 0
        return self.fit.log_evidence + float(np.log(self.design.share)) - toll


@dataclass(frozen=True)
class Fits:
    """still: from the pairs alone. moving: from the motion too, if there is any that fits.

    zoom: how far log f ranges within the shot, either side of the fitted value.
    """

    canvas: Canvas
    still: list[Candidate]
    moving: list[Candidate]
    zoom: float = 0


def fit_shot(shot: Stretch, extent: Extent, log_focal: float, log_focal_spread: float) -> Fits:
    """The prior on the focal length is in half diagonals; a spread of 0 fixes it."""
    priors = {design: design.prior(log_focal, log_focal_spread) for design in DESIGNS}
    canvas, first = first_fit(shot, extent, priors[ANY])
    (pairs,) = first.segments
    pairs = pairs.take(pairs.squared(first.rig)[0] < _MISMATCH * pairs.noise[0])
    still = _candidates(first.rig, [trusted(first.rig, pairs)], priors)
    still += list(filter(None, map(_second_solution, still)))
    best = max(still, key=lambda candidate: candidate.log_weight)

    rig, pairs, tracks = _motion(shot, canvas, best, priors[ANY])
    if not tracks:
        return Fits(canvas, still, [])
    if zoom.zooms(rig, tracks, priors[ANY]):
        # The pairs come from frames at unknown zooms, so they are left out.
        rig, tracks = zoom.chain(rig, tracks, priors[ANY])
        priors = {design: replace(prior, zooms=True) for design, prior in priors.items()}
        moving = _candidates(rig, [trusted(rig, each) for each in tracks], priors)
        return Fits(canvas, still, moving, float(zoom.zoom_path(tracks).max()))
    hopeful = {
        each.design: each.prior
        for each in still
        if each.log_weight > best.log_weight - _HOPELESS or each.design in LOOSE
    }
    return Fits(canvas, still, _candidates(rig, [pairs, *map(zoom.without_zoom, tracks)], hopeful))


def _candidates(
    rig: NDArray, segments: Sequence[Segment], priors: dict[Design, Prior]
) -> list[Candidate]:
    return [
        Candidate(design, prior, adjust(rig, segments, prior, 10))
        for design, prior in priors.items()
    ]


def _second_solution(first: Candidate) -> Candidate | None:
    """A nearly flat scene fits a misaligned rig twice: once behind the cameras, and once, at a
    longer focal length, in front.
    """
    fit, prior, spread = first.fit, first.prior, first.prior.spread
    rigid = first.design.misalignment and not spread[model.SIDEWAYS_SHIFT]
    if not (rigid and spread[model.LOG_FOCAL] and np.median(fit.segments[0].points[2]) < 0):
        return None
    longer = prior.fix(model.LOG_FOCAL, fit.rig[model.LOG_FOCAL] + _RESTART)
    start = adjust(fit.rig, fit.segments, longer, 3)
    second = adjust(start.rig, start.segments, prior, 10)
    apart = second.rig[model.LOG_FOCAL] - fit.rig[model.LOG_FOCAL]
    return replace(first, fit=second) if apart > _RESTART / 3 else None


def _motion(
    shot: Stretch, canvas: Canvas, best: Candidate, loose: Prior
) -> tuple[NDArray, Segment, list[Segment]]:
    """The rig, pairs and background tracks of a fit that allows anything, a zoom included."""
    rig, pairs = _cautious_start(best)
    tracks = list(filter(None, (background(each, canvas, rig, shot.pixel) for each in shot.tracks)))
    if not tracks:
        return rig, pairs, []
    fit = adjust(rig, [pairs, *tracks], replace(loose, zooms=True), 12, anneal=True)
    rigid = filter(None, (rigid_part(fit.rig, each) for each in fit.segments[1:]))
    pairs = replace(pairs, points=fit.segments[0].points)
    return fit.rig, pairs, [trusted(fit.rig, each) for each in rigid]


def _cautious_start(best: Candidate) -> tuple[NDArray, Segment]:
    """The rig and its pairs, near the prior's focal length and with the far points at infinity.

    Taken to be too near, the scene would pass behind a camera that drives forward.
    """
    spread = best.prior.spread.copy()
    spread[model.LOG_FOCAL] /= 4
    fit = adjust(best.fit.rig, best.fit.segments, replace(best.prior, spread=spread), 4)
    (pairs,) = fit.segments
    rig, points = fit.rig.copy(), pairs.points.copy()
    far = max(np.quantile(points[2], 0.02), 0)
    rig[model.SIDEWAYS_SHIFT] -= far
    points[2] -= far
    return rig, replace(pairs, points=points)
