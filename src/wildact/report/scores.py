"""The experiments side by side."""

from collections.abc import Sequence

from wildact.evaluation.comparison import COMPARED, paired_differences
from wildact.report import charts
from wildact.report.content import Cell, Group, Number, Part, Style, Table, decimal, percent
from wildact.report.findings import Findings
from wildact.report.results import Result, featured

_TITLES = {"accuracy": "Accuracy", "average_precision": "mAP"}
_OTHER_MEASURES = {
    "average_precision_voc07": "mAP\nVOC 2007, %",
    "average_precision_voc10": "mAP\nVOC 2010, %",
    "video_average_precision": "Video-mAP\nat IoU 0.5, %",
    "calibration_error": "Calibration error\n%",
}


def scores_section(findings: Findings, results: Sequence[Result]) -> Group:
    """`results` all have scores."""
    ranked = sorted(results, key=lambda result: -result.value("accuracy"))
    parts: list[Part] = [_overview(ranked)]
    if len(results) > 1:
        parts += _differences(findings, ranked)
    measures = {
        title: [score for result in ranked if (score := percent(result.score(metric)))]
        for metric, title in _TITLES.items()
    }
    bars = charts.score_bars([result.name for result in ranked], measures)
    more: list[Part] = [_other_measures(ranked), charts.chart("scores", "Accuracy and mAP", bars)]
    return Group("Scores", [*parts, Group("Other measures, and the scores as a figure", more)])


def classes_section(results: Sequence[Result]) -> Group:
    if len(results) == 1:
        return Group("Classes", [_classes_of(results[0])])
    accuracy, precision = (_by_class(results, metric) for metric in _TITLES)
    panels = [Group("Accuracy", [accuracy], unfolded=True), Group("Average precision", [precision])]
    return Group("Classes", panels)


def labelled_classes(results: Sequence[Result]) -> list[str]:
    """The classes that have a scored clip in any experiment."""
    names = (
        name
        for result in results
        for name in result.outcomes.classes
        if result.value("clips", name)
    )
    return list(dict.fromkeys(names))


def _overview(results: Sequence[Result]) -> Table:
    columns: dict[str, Sequence[Cell]] = {
        "Experiment": [result.name for result in results],
        "Accuracy\n%": [percent(result.score("accuracy")) for result in results],
        "mAP\n%": [percent(result.score("average_precision")) for result in results],
        "Evidence IoU": [decimal(result.score("evidence_iou"), 2) for result in results],
        "Clips\nscored": [Number(result.value("clips")) for result in results],
        "Clips\nleft out": [Number(result.value("clips_left_out")) for result in results],
    }
    note = (
        "Accuracy is the mean of the classes' accuracies, and mAP the mean of their uninterpolated "
        "average precisions. Ranges and bars are 95% intervals."
    )
    return _table("scores", columns, note, "bars")


def _other_measures(results: Sequence[Result]) -> Table:
    columns: dict[str, Sequence[Cell]] = {"Experiment": [result.name for result in results]}
    for metric, heading in _OTHER_MEASURES.items():
        columns[heading] = [percent(result.score(metric)) for result in results]
    columns["ROI similarity"] = [decimal(result.score("roi_similarity"), 3) for result in results]
    note = (
        "PASCAL VOC's two kinds of mAP interpolate precision, and usually read higher. Video-mAP "
        "also needs the evidence to match the true box. Calibration error is the mean gap between "
        "a stated probability and how often it is right."
    )
    return _table("other_measures", columns, note)


def _differences(findings: Findings, results: Sequence[Result]) -> list[Table]:
    groups = {files.clip.id: files.clip.group for files in findings.clips}
    predictions = {result.name: result.predictions for result in results}
    pairs: dict[tuple[str, str], list[Cell]] = {}
    for found in paired_differences(predictions, groups, findings.seed):
        row = pairs.setdefault((found.experiment, found.reference), [Number(found.clips)])
        row.insert(-1, percent(found.estimate, "points"))
    header = [*(f"{_TITLES[metric]}\npoints" for metric in COMPARED), "Clips\nin common"]
    leader = featured(results).name
    note = (
        "Each pair is scored on the same resamples of the same clips. Where a bar crosses the "
        "line, these clips do not show which experiment is better."
    )
    against = [[name, *row] for (name, reference), row in pairs.items() if reference == leader]
    every = [[*pair, *row] for pair, row in pairs.items()]
    return [
        Table(
            "differences",
            f"Difference from {leader}",
            ["Experiment", *header],
            against,
            note,
            "bars",
        ),
        Table("all_differences", "Every pair", ["Experiment", "Minus", *header], every, shown=0),
    ]


def _by_class(results: Sequence[Result], metric: str) -> Table:
    rows: list[list[Cell]] = [
        [
            name,
            Number(max(result.value("clips", name) for result in results)),
            *(percent(result.score(metric, name)) for result in results),
        ]
        for name in labelled_classes(results)
    ]
    header = ["Class", "Clips", *(result.name for result in results)]
    note = "In %. Point at a cell for its interval."
    return Table(f"class_{metric}", "", header, rows, note, "shaded")


def _classes_of(result: Result) -> Table:
    names = labelled_classes([result])
    columns: dict[str, Sequence[Cell]] = {
        "Class": names,
        "Accuracy\n%": [percent(result.score("accuracy", name)) for name in names],
        "Average precision\n%": [
            percent(result.score("average_precision", name)) for name in names
        ],
        "Evidence IoU": [decimal(result.score("evidence_iou", name), 2) for name in names],
        "Clips": [Number(result.value("clips", name)) for name in names],
    }
    return _table("class_scores", columns, "", "bars")


def _table(
    name: str, columns: dict[str, Sequence[Cell]], note: str, style: Style = "plain"
) -> Table:
    """Columns with nothing in them are dropped."""
    filled = {heading: cells for heading, cells in columns.items() if any(cells)}
    return Table(name, "", list(filled), list(zip(*filled.values(), strict=True)), note, style)
