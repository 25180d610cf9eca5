"""Fit each design of rig to one shot: first to its pairs, then to its motion as well."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.features.local import Extent
from wildact.geometry.calibration import model, paper
from wildact.geometry.calibration.background import background, rigid_part
from wildact.geometry.calibration.bundle import Fit, Prior, Segment, adjust
from wildact.geometry.calibration.canvas import Canvas
from wildact.geometry.calibration.designs import ANY, DESIGNS, LOOSE, Design
from wildact.geometry.calibration.survey import MIN_MATCHES, Shot
from wildact.geometry.calibration.tracking import Tracks

_MAX_PAIRS = 800
_PLAUSIBLE = 0.2
# A pair is a mismatch if its squared residual is this many medians.
_MISMATCH = 100.0
_GOOD_FIT_PX = 0.3
# Distortion soaks up a few percent of any real rig's misfit, and biases f in doing so. It counts as
# supported only if it removes this share of the cost.
_DISTORTION_TOLL = 0.08
_ZOOM_TOLL = 0.3
_CELL = 0.3
_MIN_ZOOM = 0.01
# Designs this far behind the best in log evidence are not fitted again.
_HOPELESS = 6.0

# Neighbouring points share errors (the codec's, the lens's), so a thousand are not worth a thousand
# independent ones. Variances are multiplied by the factor, and by 1 + points / saturation.
_PAIR_FACTOR, _PAIR_SATURATION = 1.0, 400
_TRACK_FACTOR, _TRACK_SATURATION = 1.0, 400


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

    zoom: the lowest and highest log focal length in the shot, less the one that was fitted.
    """

    canvas: Canvas
    still: list[Candidate]
    moving: list[Candidate]
    zoom: tuple[float, float]

    def residual_px(self, fit: Fit) -> float:
        return min(residual_px(fit.rig, segment, self.canvas) for segment in fit.segments)


def fit_shot(shot: Shot, extent: Extent, log_focal: float, log_focal_spread: float) -> Fits:
    """The prior on the focal length is in half diagonals; a spread of 0 fixes it."""
    priors = {design: design.prior(log_focal, log_focal_spread) for design in DESIGNS}
    canvas, first = _first_fit(shot, extent, priors[ANY])
    (pairs,) = first.segments
    pairs = pairs.take(pairs.squared(first.rig)[0] < _MISMATCH * pairs.noise[0])
    pairs = _trusted(first.rig, pairs, _PAIR_FACTOR, _PAIR_SATURATION)
    still = _candidates(first.rig, [pairs], priors)
    best = max(still, key=lambda candidate: candidate.log_weight)

    rig, start = _cautious_start(best)
    found = [background(each, canvas, rig, shot.pixel) for each in shot.tracks]
    segments = [segment for segment in found if segment is not None]
    if not segments:
        return Fits(canvas, still, [], (0, 0))
    loose = adjust(rig, [start, *segments], replace(priors[ANY], zooms=True), 12, anneal=True)
    pairs = replace(loose.segments[0], noise=pairs.noise, trust=pairs.trust)
    found = [rigid_part(loose.rig, each) for each in loose.segments[1:]]
    segments = [
        _trusted(loose.rig, each, _TRACK_FACTOR, _TRACK_SATURATION)
        for each in found
        if each is not None
    ]
    if not segments:
        return Fits(canvas, still, [], (0, 0))

    if _zooms(loose.rig, segments, priors[ANY]):
        segments, zoom = _chain_zooms(segments)
        priors = {design: replace(prior, zooms=True) for design, prior in priors.items()}
        return Fits(canvas, still, _candidates(loose.rig, segments, priors), zoom)
    hopeful = {
        each.design: each.prior
        for each in still
        if each.log_weight > best.log_weight - _HOPELESS or each.design in LOOSE
    }
    segments = [pairs, *map(_without_zoom, segments)]
    return Fits(canvas, still, _candidates(loose.rig, segments, hopeful), (0, 0))


def residual_px(rig: NDArray, segment: Segment, canvas: Canvas) -> float:
    """The median distance between where a point is seen and where the fit puts it."""
    distances = np.sqrt((segment.residuals(rig) ** 2).sum(axis=(0, 1)))
    return float(np.median(distances[segment.visible]) * canvas.unit)


def _first_fit(shot: Shot, extent: Extent, prior: Prior) -> tuple[Canvas, Fit]:
    """Start from parallel cameras; if that fits badly, from stacked ones and the paper's pose too."""
    pairs = _plausible(shot.pairs, Canvas(extent).unit)

    def attempt(canvas: Canvas, rig: NDArray) -> tuple[float, Canvas, Fit]:
        fit = adjust(rig, [canvas.segment(pairs, rig)], prior, 12, anneal=True)
        return residual_px(fit.rig, fit.segments[0], canvas), canvas, fit

    apart = np.abs(pairs.points[0, :, 1] - pairs.points[0, :, 0]).mean(axis=0)
    canvases = [Canvas(extent)] + [Canvas(extent, vertical=True)] * bool(apart[1] > apart[0])
    attempts = [attempt(canvas, prior.mean) for canvas in canvases]
    if min(residual for residual, _, _ in attempts) > _GOOD_FIT_PX * shot.pixel:
        attempts += [attempt(canvas, _paper_start(pairs, canvas, prior)) for canvas in canvases]

    def badness(attempt: tuple[float, Canvas, Fit]) -> float:
        residual, canvas, fit = attempt
        oddness = ((fit.rig / np.where(prior.spread, prior.spread, np.inf))[1:] ** 2).sum() / 2
        return 50 * np.log(residual + 0.01 * shot.pixel) + oddness + 3 * canvas.vertical

    return min(attempts, key=badness)[1:]


def _plausible(pairs: Tracks, unit: float) -> Tracks:
    """A sample of the pairs, without those that lie far further apart than the rest.

    A repeating texture gives whole groups of them, with enough leverage to turn the baseline.
    """
    apart = pairs.points[0, :, 1] - pairs.points[0, :, 0]
    odd = np.linalg.norm(apart - np.median(apart, axis=0), axis=1)
    rows = np.flatnonzero(odd <= max(_PLAUSIBLE * unit, 5 * np.quantile(odd, 0.7)))
    return pairs.take(rows[np.linspace(0, len(rows) - 1, min(len(rows), _MAX_PAIRS)).astype(int)])


def _paper_start(pairs: Tracks, canvas: Canvas, prior: Prior) -> NDArray:
    matches = canvas.segment(pairs, prior.mean).seen[:, :, 0].transpose(2, 0, 1) * canvas.unit
    fundamental, inliers = paper.epipolar_geometry(matches, 0.005 * canvas.unit, 0)
    rig = prior.mean.copy()
    if len(inliers) >= MIN_MATCHES:
        focal = np.exp(rig[model.LOG_FOCAL]) * canvas.unit
        rotation, _ = paper.relative_pose(fundamental, inliers, focal)
        rig[model.ROTATION] = cv2.Rodrigues(rotation)[0].ravel().clip(-1, 1)
    return rig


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


def _candidates(
    rig: NDArray, segments: Sequence[Segment], priors: dict[Design, Prior]
) -> list[Candidate]:
    return [
        Candidate(design, prior, adjust(rig, segments, prior, 10))
        for design, prior in priors.items()
    ]


def _trusted(rig: NDArray, segment: Segment, factor: float, saturation: float) -> Segment:
    """The segment, with its residuals weighed by the noise that they themselves show."""
    frames, count = segment.visible.shape
    noise = np.full_like(segment.noise, np.median(segment.noise))
    freedom = 4 - 3 / frames
    variance = noise[0, 0] / (freedom * (1 - 2 / (9 * freedom)) ** 3)  # chi-squared's median
    segment = replace(segment, noise=noise)
    inflation = factor * (_clustering(rig, segment) + count / saturation)
    return replace(segment, trust=1 / (variance * inflation))


def _clustering(rig: NDArray, segment: Segment) -> float:
    """How many times more the residuals of a part of the picture add up to than chance would give."""
    limit = 2 * np.sqrt(segment.noise)
    residuals = (segment.residuals(rig) * segment.precision).clip(-limit, limit)
    _, cell = np.unique(np.floor(segment.seen[0, :, 0] / _CELL), axis=1, return_inverse=True)
    sums = residuals @ np.eye(cell.max() + 1)[cell.ravel()]
    return max(float((sums**2).sum() / ((residuals**2).sum() + 1e-12)), 1)


def _zooms(rig: NDArray, segments: Sequence[Segment], prior: Prior) -> bool:
    """Whether a changing focal length explains the tracks far better than a fixed one."""
    if np.ptp(_zoom_path(segments)) < _MIN_ZOOM:
        return False
    free = adjust(rig, segments, replace(prior, zooms=True), 3)
    fixed = adjust(rig, [_without_zoom(each) for each in segments], prior, 6)
    return fixed.cost - free.cost > _ZOOM_TOLL * free.cost + 2 * len(_zoom_path(segments))


def _zoom_path(segments: Sequence[Segment]) -> NDArray:
    """The log zoom at every key frame, from the first."""
    return np.cumsum(
        np.concatenate([np.diff(each.poses[:, model.ZOOM], prepend=0) for each in segments])
    )


def _chain_zooms(segments: Sequence[Segment]) -> tuple[list[Segment], tuple[float, float]]:
    """Measure every key frame's zoom from the shot's median one."""
    path = _zoom_path(segments)
    path -= np.median(path)
    chained, first = [], 0
    for segment in segments:
        poses = segment.poses.copy()
        poses[:, model.ZOOM] += path[first]
        chained.append(replace(segment, poses=poses, points=segment.points / np.exp(path[first])))
        first += len(poses)
    return chained, (float(path.min()), float(path.max()))


def _without_zoom(segment: Segment) -> Segment:
    poses = segment.poses.copy()
    poses[:, model.ZOOM] = 0
    return replace(segment, poses=poses)
