"""A panel for each experiment: what it confuses, how it ranks clips, and what it chose."""

import json
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from wildact.evaluation.measures import precision_recall
from wildact.report import charts
from wildact.report.content import Cell, Gallery, Group, Notes, Number, Part, Table
from wildact.report.results import Result, featured

_MOST_GREY_CURVES = 60
_CURVE_POINTS = 60
_CONFUSIONS_SHOWN = 5
_LONGEST_CHOICE = 300


def experiments_section(results: Sequence[Result], galleries: Mapping[str, Gallery]) -> Group:
    leader = featured(results)
    panels = []
    for result in sorted(results, key=lambda result: result is not leader):
        parts = list(_parts(result, galleries.get(result.name)))
        panels.append(Group(result.name, parts, result.experiment.description, result is leader))
    return Group("Experiments", panels)


def _parts(result: Result, gallery: Gallery | None) -> Iterator[Part]:
    yield Notes(result.experiment.notes)
    if result.outcomes.clips:
        yield from _confusion(result)
    if gallery:
        yield gallery
    if result.experiment.summary:
        rows = [[key, _short(value)] for key, value in result.experiment.summary.items()]
        yield Table(f"{result.name} training", "Found in training", ["Name", "Value"], rows)
    yield predictions_table(result, f"{result.name} predictions", "Predictions", shown=0)


def predictions_table(result: Result, name: str, title: str, shown: int) -> Table:
    columns = result.predictions.select(["clip", "label", "predicted", "probability"])
    rows = [
        [clip, label, predicted, Number(probability, digits=2)]
        for clip, label, predicted, probability in zip(*columns.to_pydict().values(), strict=True)
    ]
    return Table(name, title, ["Clip", "Label", "Predicted", "Probability"], rows, shown=shown)


def _confusion(result: Result) -> Iterator[Part]:
    classes, counts = result.outcomes.classes, result.outcomes.confusion()
    matrix = charts.confusion_matrix(classes, counts)
    note = "Darker is a larger share of the row's clips."
    yield charts.chart(f"{result.name} confusion", "Confusion matrix", matrix, note)
    yield _curves(result)
    cells = sorted(np.argwhere(counts).tolist(), key=lambda cell: -counts[*cell])
    rows: list[list[Cell]] = [
        [classes[label], classes[predicted], Number(counts[label, predicted])]
        for label, predicted in cells
        if label != predicted
    ]
    if rows:
        header = ["Label", "Taken for", "Clips"]
        name, title = f"{result.name} mistakes", "The commonest mistakes"
        yield Table(name, title, header, rows, shown=_CONFUSIONS_SHOWN)
    whole = [[name, *map(Number, row)] for name, row in zip(classes, counts.tolist(), strict=True)]
    yield Table(f"{result.name} confusion", "Confusion counts", ["Label", *classes], whole, shown=0)


def _curves(result: Result) -> Part:
    outcomes = result.outcomes
    once = np.ones((len(outcomes.clips), 1))
    curves = {}
    for place in np.flatnonzero(outcomes.counts):
        precision, recall = precision_recall(
            outcomes.scores[:, place], outcomes.labels == place, once
        )
        kept = np.unique(
            np.linspace(0, len(recall) - 1, min(len(recall), _CURVE_POINTS)).astype(int)
        )
        curve = (
            np.append(0, recall[kept]),
            np.append(precision[:1] if len(kept) else 0, precision[kept]),
        )
        curves[outcomes.classes[place]] = curve
    note, others = "", []
    if len(curves) > charts.MOST_CURVES:
        ranked = sorted(curves, key=lambda name: -result.value("average_precision", name))
        others = [curves[name] for name in ranked[3 : -3 : len(ranked) // _MOST_GREY_CURVES + 1]]
        curves = {name: curves[name] for name in ranked[:3] + ranked[-3:]}
        note = "The three best and the three worst classes, with others in grey."
    figure = charts.precision_recall_curves(curves, others)
    return charts.chart(f"{result.name} precision_recall", "Precision and recall", figure, note)


def _short(value: object) -> str:
    rounded = json.loads(json.dumps(value), parse_float=lambda text: float(f"{float(text):.4g}"))
    text = value if isinstance(value, str) else json.dumps(rounded, ensure_ascii=False)
    return text if len(text) <= _LONGEST_CHOICE else f"{text[:_LONGEST_CHOICE]}…"
