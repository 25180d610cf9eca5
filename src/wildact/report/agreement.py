"""The tables of how well two sets of bouts agree."""

from collections import defaultdict
from collections.abc import Mapping

import pyarrow as pa

from wildact.evaluation.bootstrap import Estimate
from wildact.evaluation.metrics import estimates
from wildact.report.content import Cell, Number, Table, counted, decimal, percent

type Scores = Mapping[tuple[str, str | None], Estimate]

_HEADINGS = {
    "precision": "Precision\n%",
    "recall": "Recall\n%",
    "frame_f1": "Frame F1\n%",
    "bout_f1": "Bout F1\n%",
    "kappa": "Kappa",
    "false_bouts_per_hour": "False bouts\nan hour",
    "count_error": "Error in count\nbouts a recording",
    "seconds_error": "Error in duration\nseconds a recording",
}
_NOTE = (
    "Precision, recall, frame F1 and Cohen's kappa compare every tenth of a second. Bout F1 pairs "
    "bouts off that share at least a quarter of their time. Small figures are 95% intervals."
)


def headline(scores: Scores) -> dict[str, Number]:
    names = {"frame_f1": "Frame F1", "bout_f1": "Bout F1", "kappa": "Cohen's kappa"}
    figures = {name: _figure(scores, metric, None) for metric, name in names.items()}
    return {name: figure for name, figure in figures.items() if figure}


def in_words(scores: Scores, kind: str = "recording") -> str:
    figures = (
        f"{name} {figure}{figure.unit}" + f" ({figure.interval})" * bool(figure.interval)
        for name, figure in headline(scores).items()
    )
    return f"{', '.join(figures) or 'no bouts'}, on {counted(scores['clips', None].value, kind)}"


def behaviour_table(name: str, title: str, metrics: pa.Table) -> Table:
    scores = estimates(metrics)
    bouts = {label: own.value for (metric, label), own in scores.items() if metric == "bouts"}
    rows = [[label, Number(count), *_figures(scores, label)] for label, count in bouts.items()]
    rows.append(["All", Number(sum(bouts.values())), *_figures(scores, None)])
    header = ["Behaviour", "Bouts", *_HEADINGS.values()]
    return Table(name, title, header, rows, _NOTE, style="totalled")


def recording_table(name: str, by_recording: pa.Table) -> Table:
    scores: dict[str, dict] = defaultdict(dict)
    for row in by_recording.to_pylist():
        if row["class"] is None:
            scores[row["clip"]][row["metric"], None] = Estimate(
                row["value"], row["low"], row["high"]
            )
    rows = [[clip, *_figures(own, None)] for clip, own in scores.items()]
    return Table(name, "", ["Recording", *_HEADINGS.values()], rows)


def _figures(scores: Scores, label: str | None) -> list[Cell]:
    return [_figure(scores, metric, label) for metric in _HEADINGS]


def _figure(scores: Scores, metric: str, label: str | None) -> Number | None:
    score = scores.get((metric, label))
    if _HEADINGS[metric].endswith("%"):
        return percent(score)
    return decimal(score, 2 if metric == "kappa" else 1)
