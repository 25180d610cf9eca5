"""What a data set needs before a model can be trained on it."""

from collections.abc import Sequence

from wildact.dataset.clip import Clip
from wildact.dataset.leakage import some
from wildact.errors import WildactError


def check_trainable(clips: Sequence[Clip]) -> None:
    labelled = [clip for clip in clips if clip.label is not None]
    if not labelled:
        raise WildactError(
            "no clip has a label, so there is nothing to train on: add a `label` column, or put "
            "the clips in one folder for each class"
        )
    classes = {str(clip.label) for clip in labelled if clip.split != "test"}
    if not classes:
        raise WildactError("there is no training clip: every labelled clip is for testing")
    if untrained := [clip for clip in labelled if clip.label not in classes]:
        first = untrained[0]
        others = sorted({repr(clip.label) for clip in untrained} - {repr(first.label)})
        raise WildactError(
            f"{first.origin or first.id}: the class {first.label!r} has no training clip"
            f"{f' (nor has {some(others)})' if others else ''}: add one with footage of its own, "
            "or remove the label from its test clips"
        )
    if len(classes) < 2:
        raise WildactError(
            f"every training clip is of the class {classes.pop()!r}, and a model needs at least "
            "two classes to tell apart: add clips of another, such as 'other'"
        )
