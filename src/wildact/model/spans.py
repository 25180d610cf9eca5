"""The labels, as a table of spans. It says which spans each fold's classifier may learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from wildact.classifiers.folds import assign_folds
from wildact.core.clip import Split
from wildact.core.errors import WildactError
from wildact.dataset.leakage import some
from wildact.storage.artifact import Artifact, read_artifact

# The fold of the model that is kept, which holds out no training span.
FINAL = "final"

SPANS = pa.schema(
    [
        *[(name, pa.string()) for name in ("clip", "label", "group", "split")],
        *[(name, pa.int32()) for name in ("first_frame", "last_frame", "fold")],
    ]
)


@dataclass(frozen=True)
class Span:
    """Frames of a clip that show `label`. `fold` holds it out, under cross-validation."""

    clip: str
    label: str
    group: str
    split: Split
    first_frame: int
    last_frame: int
    fold: int | None = None


def with_folds(spans: Sequence[Span], count: int, seed: int, notes: list[str]) -> list[Span]:
    """Divided for cross-validation, or if that is impossible, with a note."""
    labels = np.array([span.label for span in spans])
    numbers = assign_folds(labels, group_numbers(spans), count, seed)
    least = min(len(set(labels)), 2)
    if any(len(set(labels[numbers != number])) < least for number in np.unique(numbers)):
        notes.append("There are too few groups to cross-validate, so there is no score.")
        return list(spans)
    return [replace(s, fold=n) for s, n in zip(spans, numbers.tolist(), strict=True)]


def training_spans(spans: Sequence[Span], fold: str) -> list[Span]:
    """None for a fold that holds nothing out, and so needs no classifier."""
    if fold != FINAL and not any(span.fold == int(fold) for span in spans):
        return []
    return [span for span in spans if span.split == "train" and str(span.fold) != fold]


def check_trained(spans: Sequence[Span]) -> None:
    trained = {span.label for span in spans if span.split == "train"}
    if lost := sorted({span.label for span in spans} - trained):
        raise WildactError(
            f"every training clip of the class '{lost[0]}' is a copy of a test clip (see "
            "copies.parquet): add one with footage of its own"
        )


def leave_unscored(rows: Sequence[dict]) -> list[str]:
    """A note on the held-out predictions that are not `scored`. One class alone gets no score."""
    lost = sorted({row["label"] for row in rows if not row["scored"]})
    if not lost:
        return []
    outcome = "so they are left out of the score"
    if len({row["label"] for row in rows if row["scored"]}) < 2:
        outcome = "so there is no score"
        for row in rows:
            row["scored"] = False
    return [
        f"These classes have too few groups to be both learned and tested, {outcome}: "
        f"{some(lost, most=20)}. Add clips of them from other recordings."
    ]


def group_numbers(spans: Sequence[Span]) -> list[int]:
    """Numbered as they first appear: a default group is a path, which must not sway the folds."""
    numbers: dict[str, int] = {}
    return [numbers.setdefault(span.group, len(numbers)) for span in spans]


def write_spans(
    target: Artifact, spans: Sequence[Span], notes: Sequence[str], left_out: dict[str, str]
) -> None:
    """`left_out` says why a labelled clip has no span."""
    table = pa.Table.from_pylist(list(map(vars, spans)), SPANS)
    target.write(SPANS, [table], {"notes": notes, "left_out": left_out})


def read_spans(path: Path) -> list[Span]:
    return [Span(**row) for row in read_artifact(path)[0].to_pylist()]
