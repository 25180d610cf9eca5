"""An experiment's scores, as one long table."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildact.evaluation import measures
from wildact.evaluation.bootstrap import Bootstrap, Estimate, effective_clips
from wildact.evaluation.outcomes import Outcomes
from wildact.evaluation.overlap import Boxes, evidence_ious
from wildact.storage.results import METRICS

type Measure = tuple[str, str | None, Estimate]


def evaluate(
    predictions: pa.Table,
    evidence: pa.Table | None,
    true_boxes: Mapping[str, Boxes] | None,
    groups: Mapping[str, str],
    left_out: int,
    seed: int,
) -> pa.Table:
    """Score the rows that are `scored`. Without any, the table holds the counts alone.

    A label that the model does not know scores 0. A class with no labelled clip has no score,
    and is left out of the means. `left_out` is the number of test clips that were rejected.
    """
    outcomes = Outcomes.of(predictions)
    group_of = [groups[clip] for clip in outcomes.clips]
    rows: list[Measure] = [
        ("clips", None, Estimate(len(group_of))),
        ("clips_left_out", None, Estimate(left_out)),
        ("groups", None, Estimate(len(set(group_of)))),
    ]
    if outcomes.clips:
        bootstrap = Bootstrap(group_of, seed)
        rows += _recognition(outcomes, bootstrap)
        rows += _means("roi_similarity", outcomes.roi_similarity, outcomes, bootstrap, lowest=-1)
        if evidence is not None and evidence.num_rows and true_boxes:
            ious = evidence_ious(outcomes.clips, evidence, true_boxes)
            rows += _means("evidence_iou", ious, outcomes, bootstrap, lowest=0)
            if not np.isnan(ious).all():
                precisions = measures.video_precisions(outcomes, ious, bootstrap.weights)
                rows += _shares("video_average_precision", precisions, outcomes, bootstrap)
    records = [{"metric": metric, "class": name, **vars(score)} for metric, name, score in rows]
    return pa.Table.from_pylist(records, METRICS)


def estimates(metrics: pa.Table) -> dict[tuple[str, str | None], Estimate]:
    """A table from `evaluate`, by metric and class; the class of an overall figure is None."""
    return {
        (row["metric"], row["class"]): Estimate(row["value"], row["low"], row["high"])
        for row in metrics.to_pylist()
    }


def class_scores(outcomes: Outcomes, weights: NDArray) -> dict[str, NDArray]:
    """(C, B) values of each metric whose overall figure is a mean over classes."""
    precisions = measures.average_precisions(outcomes, weights)
    return {
        "accuracy": measures.class_means(outcomes.right, outcomes, weights),
        **dict(zip(measures.AP_KINDS, precisions, strict=True)),
    }


def _recognition(outcomes: Outcomes, bootstrap: Bootstrap) -> Iterator[Measure]:
    for name, count in zip(outcomes.classes, outcomes.counts, strict=True):
        yield "clips", name, Estimate(float(count))
    for metric, values in class_scores(outcomes, bootstrap.weights).items():
        yield from _shares(metric, values, outcomes, bootstrap)
    error = measures.calibration_error(outcomes.probability, outcomes.right)
    yield "calibration_error", None, Estimate(error)


def _shares(
    metric: str, values: NDArray, outcomes: Outcomes, bootstrap: Bootstrap
) -> Iterator[Measure]:
    """Of (C, B) values: the mean over classes, and that of each class which has one."""
    counts = outcomes.counts
    yield metric, None, bootstrap.share(measures.mean_over_classes(values), effective_clips(counts))
    for place in np.flatnonzero(~np.isnan(values[:, 0])):
        yield metric, outcomes.classes[place], bootstrap.share(values[place], counts[place])


def _means(
    metric: str, values: NDArray, outcomes: Outcomes, bootstrap: Bootstrap, lowest: float
) -> Iterator[Measure]:
    """The mean over the clips that have a value, and the same within each class."""
    if np.isnan(values).all():
        return
    yield (
        metric,
        None,
        bootstrap.mean(measures.weighted_mean(values, bootstrap.weights), (lowest, 1)),
    )
    by_class = measures.class_means(values, outcomes, bootstrap.weights[:, :1])[:, 0]
    for place in np.flatnonzero(~np.isnan(by_class)):
        yield metric, outcomes.classes[place], Estimate(float(by_class[place]))
