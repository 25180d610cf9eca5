"""From the fits of several designs to one rig and an interval for its focal length."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr

from wildact.geometry.calibration import model
from wildact.geometry.calibration.bundle import Fit, adjust
from wildact.geometry.calibration.fitting import Candidate
from wildact.geometry.calibration.model import LOG_FOCAL, SIDEWAYS_SHIFT

# The model's error in log f, for each unit of distortion.
_DISTORTION_ERROR = 0.15
_USUAL_BARREL = 0.4
_FAR_QUANTILE = 0.02
# How far beyond infinity noise may put the far points, in half diagonals.
_FAR_SLACK = 0.001
_SWAPPED_LOG_ODDS = -5.0
_GROUND_LOG_ODDS = 6.0


@dataclass(frozen=True)
class Belief:
    """The 5%, 50% and 95% points of log f, and the likeliest design and eye order at the middle."""

    low: float
    middle: float
    high: float
    candidate: Candidate
    swapped: bool

    @property
    def width(self) -> float:
        return self.high - self.low


def belief(candidates: list[Candidate]) -> Belief:
    """Mix the designs' normal posteriors, keeping to where the scene is in front of the cameras."""
    spreads = [_log_focal_spread(each) for each in candidates]
    grid = np.sort(
        np.concatenate(
            [
                each.fit.rig[LOG_FOCAL] + spread * np.linspace(-5, 5, 101)
                for each, spread in zip(candidates, spreads, strict=True)
            ]
        )
    )
    logs = np.array(
        [
            each.log_weight
            - ((grid - each.fit.rig[LOG_FOCAL]) / spread) ** 2 / 2
            - np.log(spread)
            + _lens_plausibility(each.fit, grid)
            + np.array([_in_front(each, swapped, grid) for swapped in (False, True)])
            for each, spread in zip(candidates, spreads, strict=True)
        ]
    )
    mass = np.cumsum(np.exp(logs - logs.max()).sum(axis=(0, 1)) * np.gradient(grid))
    low, middle, high = np.interp([0.05, 0.5, 0.95], mass / mass[-1], grid)
    best, swapped = divmod(int(logs[..., np.abs(grid - middle).argmin()].argmax()), 2)
    return Belief(low, middle, high, candidates[best], bool(swapped))


def settle(belief: Belief) -> Fit:
    """The likeliest design at the believed focal length, with every depth positive.

    Where the fit leaves the far points beyond infinity, the sideways shift takes its mean over the
    values that do not.
    """
    fit, prior = belief.candidate.fit, belief.candidate.prior
    if prior.spread[LOG_FOCAL]:
        prior = prior.fix(LOG_FOCAL, belief.middle)
        fit = adjust(fit.rig, fit.segments, prior, 4)
    far, slopes = _far(fit, belief.swapped)
    if far > -_FAR_SLACK:
        return fit
    spread = np.sqrt(max(slopes @ fit.covariance @ slopes, 0)) + _FAR_SLACK
    score = far / spread
    wanted = far + spread * np.exp(-(score**2) / 2 - log_ndtr(score)) / np.sqrt(2 * np.pi)
    shift = fit.rig[SIDEWAYS_SHIFT] + (wanted - far) * (-1 if belief.swapped else 1)
    rotation = fit.rig[model.ROTATION][1]
    prior = prior.fix(SIDEWAYS_SHIFT, shift).fix(model.ROTATION.start + 1, rotation)
    return adjust(fit.rig, fit.segments, prior, 4)


def _log_focal_spread(candidate: Candidate) -> float:
    fit = candidate.fit
    error = np.hypot(candidate.design.model_error, _DISTORTION_ERROR * fit.rig[model.DISTORTION])
    return float(np.sqrt(fit.covariance[LOG_FOCAL, LOG_FOCAL] + error**2))


def _lens_plausibility(fit: Fit, log_focal: NDArray) -> NDArray:
    """A log prior on k1 at each log f: a picture that bulges visibly comes from a wide lens."""
    k1 = min(fit.rig[model.DISTORTION], 0) * np.exp(2 * log_focal)
    return -2 * np.log1p((k1 / _USUAL_BARREL) ** 2)


def _far(fit: Fit, swapped: bool) -> tuple[float, NDArray]:
    """The disparity of the far points, and its derivatives by the rig's parameters."""
    sign = -1 if swapped else 1
    disparity = sign * fit.segments[0].points[2]
    farthest = np.argsort(disparity)[: 2 * int(_FAR_QUANTILE * len(disparity)) + 1]
    slopes = np.median(fit.disparity_slopes[farthest], axis=0)
    return float(np.median(disparity[farthest])), sign * slopes


def _in_front(candidate: Candidate, swapped: bool, log_focal: NDArray) -> NDArray:
    """The log probability of this eye order with the whole scene in front, at each log f."""
    fit = candidate.fit
    far, slopes = _far(fit, swapped)
    with_focal = slopes @ fit.covariance[LOG_FOCAL]
    rate = with_focal / _log_focal_spread(candidate) ** 2
    spread = np.sqrt(max(slopes @ fit.covariance @ slopes - rate * with_focal, 0) + _FAR_SLACK**2)
    expected = far + rate * (log_focal - fit.rig[LOG_FOCAL]) + 2 * _FAR_SLACK

    # In most scenes, what is lower in the picture is nearer.
    _, height, disparity = fit.segments[0].points
    lower_is_nearer = np.mean(
        np.sign(height - np.median(height)) * np.sign(disparity - np.median(disparity))
    )
    order = swapped * (_SWAPPED_LOG_ODDS - _GROUND_LOG_ODDS * np.clip(2 * lower_is_nearer, -1, 1))
    return log_ndtr(expected / spread) + order
