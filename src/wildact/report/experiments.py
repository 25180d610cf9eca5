"""A panel for each experiment: what it confuses, how it ranks clips, and what it chose."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from wildact.evaluation.measures import precision_recall
from wildact.evaluation.outcomes import Outcomes
from wildact.report import charts
from wildact.report.choices import chosen_parts
from wildact.report.content import Cell, Chart, Gallery, Group, Notes, Number, Part, Table
from wildact.report.results import Result, featured

_MOST_GREY_CURVES = 60
_CURVE_POINTS = 60
_CONFUSIONS_SHOWN, _PREDICTIONS_SHOWN, _SUSPECTS_SHOWN = 5, 50, 20


def experiments_section(results: Sequence[Result], galleries: Mapping[str, Gallery]) -> Group:
    leader = featured(results)
    panels = []
    for result in sorted(results, key=lambda result: result is not leader):
        parts = list(_parts(result, galleries.get(result.name)))
        panels.append(Group(result.name, parts, result.experiment.description, result is leader))
    return Group("Experiments", panels)


def _parts(result: Result, gallery: Gallery | None) -> Iterator[Part]:
    if result.experiment.notes:
        yield Notes(result.experiment.notes)
    if result.outcomes.clips:
        yield from (_confusion(result), _curves(result))
    if gallery:
        yield gallery
    if not result.outcomes.right.all():
        yield _mistakes(result)
    if result.experiment.suspects:
        yield _suspects(result)
    yield from chosen_parts(result.name, result.experiment.summary)
    if result.outcomes.clips:
        yield _counts(result)
    yield _predictions(result)


def _predictions(result: Result) -> Table:
    """Where there are no scores, the page lists the predictions themselves."""
    names = ["clip", "label", "predicted", "probability", "unfamiliar", "video"]
    rows = [
        [
            *(
                row
                | {
                    "probability": Number(row["probability"], digits=2),
                    "unfamiliar": "yes" if row["unfamiliar"] else None,
                }
            ).values()
        ]
        for row in result.predictions.select(names).to_pylist()
    ]
    header = [name.capitalize() for name in names]
    shown = 0 if result.outcomes.clips else _PREDICTIONS_SHOWN
    return Table(f"{result.name} predictions", "Predictions", header, rows, shown=shown)


def _suspects(result: Result) -> Table:
    rows = [
        [row["clip"], row["label"], row["predicted"], Number(row["probability"], digits=2)]
        for row in result.experiment.suspects
    ]
    header, note = (
        ["Clip", "Label", "Looks like", "Probability"],
        "Judged by models that had not been trained on them.",
    )
    return Table(
        f"{result.name} suspects",
        "Labels that may be wrong",
        header,
        rows,
        note,
        shown=_SUSPECTS_SHOWN,
    )


def _confusion(result: Result) -> Chart:
    matrix = charts.confusion_matrix(result.outcomes.classes, result.outcomes.confusion())
    note = "Darker is a larger share of the row's clips."
    return charts.chart(f"{result.name} confusion", "Confusion matrix", matrix, note)


def _counts(result: Result) -> Table:
    classes, counts = result.outcomes.classes, result.outcomes.confusion().tolist()
    rows: list[list[Cell]] = [
        [name, *map(Number, row)] for name, row in zip(classes, counts, strict=True)
    ]
    return Table(f"{result.name} confusion", "Confusion counts", ["Label", *classes], rows, shown=0)


def _mistakes(result: Result) -> Table:
    outcomes, names = result.outcomes, result.outcomes.classes
    pairs = zip(outcomes.labels[~outcomes.right], outcomes.predicted[~outcomes.right], strict=True)
    rows = [
        (names[label], names[predicted], Number(count))
        for (label, predicted), count in Counter(pairs).most_common()
    ]
    name, header = f"{result.name} mistakes", ["Label", "Taken for", "Clips"]
    return Table(name, "The commonest mistakes", header, rows, shown=_CONFUSIONS_SHOWN)


def _curves(result: Result) -> Chart:
    outcomes = result.outcomes
    tested = np.flatnonzero(outcomes.counts).tolist()
    curves = {outcomes.classes[place]: _curve(outcomes, place) for place in tested}
    note, others = "", []
    if len(curves) > charts.MOST_CURVES:
        ranked = sorted(curves, key=lambda name: -result.value("average_precision", name))
        others = [curves[name] for name in ranked[3 : -3 : len(ranked) // _MOST_GREY_CURVES + 1]]
        curves = {name: curves[name] for name in ranked[:3] + ranked[-3:]}
        note = "The three best and the three worst classes, with others in grey."
    figure = charts.precision_recall_curves(curves, others)
    return charts.chart(f"{result.name} precision_recall", "Precision and recall", figure, note)


def _curve(outcomes: Outcomes, place: int) -> charts.Curve:
    """Thinned to what a chart can show, and carried back to a recall of 0."""
    once = np.ones((len(outcomes.clips), 1))
    precision, recall = precision_recall(outcomes.scores[:, place], outcomes.labels == place, once)
    if not len(recall):
        return np.array([0, 1]), np.zeros(2)
    kept = np.linspace(0, len(recall) - 1, min(len(recall), _CURVE_POINTS)).round().astype(int)
    return np.append(0, recall[kept]), np.append(precision[0], precision[kept])
