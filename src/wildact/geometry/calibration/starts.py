"""The first fit of a rig to a shot's pairs, from no knowledge of how it is built."""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.features import Extent
from wildact.geometry.calibration import model, paper
from wildact.geometry.calibration.bundle import Fit, Prior, adjust
from wildact.geometry.calibration.canvas import Canvas
from wildact.geometry.calibration.survey import MIN_MATCHES, Stretch
from wildact.geometry.calibration.tracking import CornerTracks

_MAX_PAIRS = 800
# A pair this near the usual disparity, in half diagonals, is never thought odd.
_PLAUSIBLE = 0.2
# A baseline with a steeper slope may belong to stacked cameras.
_ASKEW = 0.3
_GOOD_FIT_PX = 0.3


def first_fit(shot: Stretch, extent: Extent, prior: Prior) -> tuple[Canvas, Fit]:
    """Start from cameras side by side. Unless that fits plainly, try other starts too."""
    level, stacked = Canvas(extent), Canvas(extent, vertical=True)
    pairs = _plausible(shot.pairs, level.unit)

    def attempt(canvas: Canvas, rig: NDArray) -> tuple[Canvas, Fit]:
        return canvas, adjust(rig, [canvas.segment(pairs, rig)], prior, 12, anneal=True)

    def residual(canvas: Canvas, fit: Fit) -> float:
        return fit.residual * canvas.unit / shot.pixel

    apart = np.abs(pairs.points[0, :, 1] - pairs.points[0, :, 0]).mean(axis=0)
    looks_stacked = apart[1] > apart[0]

    def badness(canvas: Canvas, fit: Fit) -> float:
        oddness = prior.scores(fit.rig) @ prior.scores(fit.rig) / 2
        # A flat scene fits any baseline, so the rare stacked rig has to fit clearly better.
        rarity = canvas.vertical * (3 if looks_stacked else 25)
        return 50 * np.log(residual(canvas, fit) + 0.01) + oddness + rarity

    attempts = [attempt(level, prior.mean)]
    if looks_stacked or np.abs(attempts[0][1].rig[model.BASELINE]).max() > _ASKEW:
        attempts.append(attempt(stacked, prior.mean))
    if min(residual(*each) for each in attempts) > _GOOD_FIT_PX:
        attempts += [
            attempt(canvas, _paper_start(pairs, canvas, prior)) for canvas in (level, stacked)
        ]
    return min(attempts, key=lambda each: badness(*each))


def _plausible(pairs: CornerTracks, unit: float) -> CornerTracks:
    """A sample of the pairs, without those that lie far further apart than the rest.

    A repeating texture gives whole groups of them, with enough leverage to turn the baseline.
    """
    apart = pairs.points[0, :, 1] - pairs.points[0, :, 0]
    odd = np.linalg.norm(apart - np.median(apart, axis=0), axis=1)
    rows = np.flatnonzero(odd <= max(_PLAUSIBLE * unit, 5 * np.quantile(odd, 0.7)))
    return pairs.take(rows[np.linspace(0, len(rows) - 1, min(len(rows), _MAX_PAIRS)).astype(int)])


def _paper_start(pairs: CornerTracks, canvas: Canvas, prior: Prior) -> NDArray:
    matches = canvas.segment(pairs, prior.mean).seen[:, :, 0].transpose(2, 0, 1) * canvas.unit
    fundamental, inliers = paper.epipolar_geometry(matches, 0.005 * canvas.unit, 0)
    rig = prior.mean.copy()
    if len(inliers) >= MIN_MATCHES:
        focal = np.exp(rig[model.LOG_FOCAL]) * canvas.unit
        rotation, _ = paper.relative_pose(fundamental, inliers, focal)
        rig[model.ROTATION] = cv2.Rodrigues(rotation)[0].ravel().clip(-1, 1)
    return rig
