"""What the report says about the training of a model of bouts."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from wildact.report.charts import chart, chart_style, learning_curve
from wildact.report.content import Group, Part, Table

# Points of frame F1, for a doubling of the annotations.
_WORTH_A_DOUBLING = 2


def curve_parts(summary: Mapping[str, Any]) -> list[Part]:
    if len(summary["curve"]) < 2:
        return []
    minutes, scores = zip(*summary["curve"], strict=True)
    gain = 100 * (scores[-1] - scores[-2])
    if gain >= _WORTH_A_DOUBLING:
        verdict = f"More annotations should help: the last doubling gained {gain:.0f} points."
    else:
        verdict = (
            f"More of the same will help little: the last doubling changed it by {gain:+.1f} "
            "points. Annotate rare behaviours or other conditions, and check the stretches below."
        )
    how = f"Measured on {summary['held_out']} of the training recordings, each held out in turn."
    with chart_style():
        figure = learning_curve(minutes, scores)
        return [chart("learning_curve", "Will more labels help?", figure, f"{verdict} {how}")]


def rejected_recordings(rejected: pa.Table) -> Group:
    rows = [[row["clip"], row["reason"]] for row in rejected.to_pylist()]
    table = Table("rejected", "", ["Recording", "Cause"], rows)
    note = "These are in no score. Repair a file and run the same command again to bring it back."
    return Group("Rejected recordings", [table] if rows else [], note)
