"""Which clips each model trains on, and which it labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wildact.classifiers.folds import assign_folds
from wildact.core.clip import Clip

FINAL = "final"


@dataclass(frozen=True)
class Fold:
    training: list[Clip]
    held_out: list[Clip]


@dataclass(frozen=True)
class Protocol:
    """`folds` has the model that is kept, `FINAL`, and those of cross-validation."""

    folds: dict[str, Fold]
    notes: list[str]

    @property
    def cross_validated(self) -> bool:
        return len(self.folds) > 1


def choose_protocol(clips: Sequence[Clip], fold_count: int, seed: int) -> Protocol:
    """Unlabelled clips have no say in it, and neither has the order of the rows."""
    ordered = sorted(clips, key=lambda clip: clip.id)
    training = [clip for clip in ordered if is_training(clip)]
    rest = [clip for clip in ordered if not is_training(clip)]
    folds = {FINAL: Fold(training, rest)}
    if any(clip.split for clip in ordered if clip.label is not None):
        scored = any(clip.label is not None for clip in rest)
        return Protocol(
            folds, [] if scored else ["No test clip has a label, so there is no score."]
        )

    numbers = assign_folds(
        np.unique([str(clip.label) for clip in training], return_inverse=True)[1],
        np.array(list(group_numbers(training).values())),
        fold_count,
        seed,
    )
    rotation = {
        str(number): Fold(
            [clip for clip, its in zip(training, numbers, strict=True) if its != number],
            [clip for clip, its in zip(training, numbers, strict=True) if its == number],
        )
        for number in np.unique(numbers)
    }
    if any(len({clip.label for clip in fold.training}) < 2 for fold in rotation.values()):
        note = "There are too few groups to cross-validate, so there is no score."
        return Protocol(folds, [note])
    return Protocol(folds | rotation, [])


def is_training(clip: Clip) -> bool:
    return clip.label is not None and clip.split != "test"


def group_numbers(clips: Sequence[Clip]) -> dict[str, int]:
    """Numbered as they first appear: a default group is a path, which must not sway the folds."""
    numbers: dict[str, int] = {}
    return {clip.id: numbers.setdefault(clip.group, len(numbers)) for clip in clips}
