"""The labels, as a table of spans. It says which spans each fold's classifier may learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from wildact.classifiers.folds import assign_folds
from wildact.core.clip import Split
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


def with_folds(spans: Sequence[Span], count: int, seed: int) -> tuple[list[Span], list[str]]:
    """Divided for cross-validation where that is possible, and notes for the user."""
    labels = np.array([span.label for span in spans])
    numbers = assign_folds(labels, group_numbers(spans), count, seed)
    if any(len(set(labels[numbers != number])) < 2 for number in np.unique(numbers)):
        return list(spans), ["There are too few groups to cross-validate, so there is no score."]
    return [replace(s, fold=n) for s, n in zip(spans, numbers.tolist(), strict=True)], []


def training_spans(spans: Sequence[Span], fold: str) -> list[Span]:
    """None for a fold that holds nothing out, and so needs no classifier."""
    if fold != FINAL and not any(span.fold == int(fold) for span in spans):
        return []
    return [span for span in spans if span.split == "train" and str(span.fold) != fold]


def group_numbers(spans: Sequence[Span]) -> list[int]:
    """Numbered as they first appear: a default group is a path, which must not sway the folds."""
    numbers: dict[str, int] = {}
    return [numbers.setdefault(span.group, len(numbers)) for span in spans]


def write_spans(target: Artifact, spans: Sequence[Span], notes: Sequence[str]) -> None:
    target.write(SPANS, [pa.Table.from_pylist(list(map(vars, spans)), SPANS)], {"notes": notes})


def read_spans(path: Path) -> list[Span]:
    return [Span(**row) for row in read_artifact(path)[0].to_pylist()]
