"""Scores under B weightings of N clips at once, which is what a bootstrap needs.

Weights are (N, B). A class with no weight gets NaN, and is left out of the mean over classes.
"""

import numpy as np
from numpy.typing import NDArray

from wildact.evaluation.outcomes import Outcomes

AP_KINDS = ("average_precision", "average_precision_voc07", "average_precision_voc10")
_CALIBRATION_BINS = 10
_DETECTED_IOU = 0.5


def weighted_mean(values: NDArray, weights: NDArray) -> NDArray[np.float64]:
    """(B,) means of the (N,) values that are not NaN."""
    given = ~np.isnan(values)
    return _ratio(values[given] @ weights[given], weights[given].sum(axis=0))


def mean_over_classes(values: NDArray) -> NDArray[np.float64]:
    """(C, B) to (B,)."""
    return _ratio(np.nansum(values, axis=0), (~np.isnan(values)).sum(axis=0))


def class_means(values: NDArray, outcomes: Outcomes, weights: NDArray) -> NDArray[np.float64]:
    """(C, B) means of (N,) values over each class's clips. Of `right`, these are accuracies."""
    members = [outcomes.labels == place for place in range(len(outcomes.classes))]
    return np.array([weighted_mean(values[rows].astype(float), weights[rows]) for rows in members])


def precision_recall(
    scores: NDArray, positive: NDArray, weights: NDArray
) -> tuple[NDArray, NDArray]:
    """(K, B) precision and recall at each distinct score of a positive clip, from the highest.

    Tied scores are one threshold. A clip scored minus infinity is never retrieved.
    """
    thresholds = np.unique(-scores[positive & np.isfinite(scores)])

    def retrieved(among: NDArray) -> NDArray:
        rows = np.flatnonzero(among & (-scores <= thresholds.max(initial=-np.inf)))
        rows = rows[np.argsort(-scores[rows], kind="stable")]
        ends = np.searchsorted(-scores[rows], thresholds, side="right")
        steps = [weights[part].sum(axis=0) for part in np.split(rows, ends)]
        return np.cumsum(steps, axis=0, dtype=np.float64)[:-1]

    hits = retrieved(positive)
    precision = np.nan_to_num(_ratio(hits, retrieved(np.ones_like(positive))))
    return precision, _ratio(hits, weights[positive].sum(axis=0))


def average_precisions(outcomes: Outcomes, weights: NDArray) -> NDArray[np.float64]:
    """(3, C, B) average precision, in the order of AP_KINDS.

    The first is uninterpolated. The other two are PASCAL VOC's, which use the best precision at
    any higher recall: its mean at recalls 0, 0.1, ... 1, and the area under it.
    """
    values = np.full((len(AP_KINDS), len(outcomes.classes), weights.shape[1]), np.nan)
    for place in np.flatnonzero(outcomes.counts):
        positive = outcomes.labels == place
        precision, recall = precision_recall(outcomes.scores[:, place], positive, weights)
        gain = np.diff(recall, axis=0, prepend=0)
        best = np.maximum.accumulate(precision[::-1], axis=0)[::-1]
        tenths_reached = np.floor(10 * recall + 1e-9) + 1
        values[:, place] = (
            (gain * precision).sum(axis=0),
            (np.diff(tenths_reached, axis=0, prepend=0) * best).sum(axis=0) / 11,
            (gain * best).sum(axis=0),
        )
        values[:, place, ~weights[positive].any(axis=0)] = np.nan
    return values


def chance_precision(counts: NDArray) -> float:
    """The expected mAP of a random ranking, for (C,) clips of each class."""
    positives, total = counts[counts > 0], counts.sum()
    harmonic = (1 / np.arange(1, total + 1)).sum()
    expected = positives - 1 + (total - positives) * harmonic / total
    return float(expected.mean() / (total - 1)) if total > 1 else 1.0


def video_precisions(outcomes: Outcomes, ious: NDArray, weights: NDArray) -> NDArray[np.float64]:
    """(C, B) average precision of the evidence as a detection of the predicted class.

    It is a hit if the class is right and the mean IoU is at least a half. A clip whose IoU is NaN
    has no true box, and takes no part.
    """
    values = np.full((len(outcomes.classes), weights.shape[1]), np.nan)
    weights = weights * ~np.isnan(ious)[:, None]
    for place in np.flatnonzero(outcomes.counts):
        own = outcomes.labels == place
        hits = own & (ious >= _DETECTED_IOU)
        scores = np.where(outcomes.predicted == place, outcomes.scores[:, place], -np.inf)
        precision, recall = precision_recall(scores, hits, weights)
        area = np.nansum(np.diff(recall, axis=0, prepend=0) * precision, axis=0)
        values[place] = _ratio(area * weights[hits].sum(axis=0), weights[own].sum(axis=0))
    return values


def calibration_error(probability: NDArray, right: NDArray) -> float:
    """The mean gap between stated probability and the share that is right, over equal bins."""
    bins = np.minimum(probability * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probability - right)).sum() / len(right))


def _ratio(top: NDArray, bottom: NDArray) -> NDArray[np.float64]:
    return top / np.where(bottom > 0, bottom, np.nan).astype(np.float64)
