"""Verdicts as the tables that users get."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from wildact.model.recogniser import Verdict
from wildact.storage.results import EVIDENCE, SCORE_PREFIX, predictions_schema


def predictions_table(
    verdicts: Mapping[str, Verdict],
    classes: Sequence[str],
    labels: Mapping[str, str | None],
    folds: Mapping[str, int],
) -> pa.Table:
    rows = []
    for clip, verdict in verdicts.items():
        # A fold that held out a whole class cannot score it, so that class ranks last.
        last = min(verdict.scores.values()) - 1
        scores = {SCORE_PREFIX + name: verdict.scores.get(name, last) for name in classes}
        known = {"clip": clip, "label": labels[clip], "fold": folds.get(clip)}
        rows.append(vars(verdict) | known | scores)
    return pa.Table.from_pylist(rows, predictions_schema(classes))


def evidence_table(verdicts: Mapping[str, Verdict]) -> pa.Table:
    parts = [
        pa.table(
            [[clip] * len(verdict.frames), verdict.frames, *np.array(verdict.boxes.T, order="C")],
            schema=EVIDENCE,
        )
        for clip, verdict in verdicts.items()
    ]
    return pa.concat_tables([EVIDENCE.empty_table(), *parts]).combine_chunks()
