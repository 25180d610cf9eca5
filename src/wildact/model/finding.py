"""From a run's files to the model that finds a recording's bouts, and to that recording's steps."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np

from wildact.classifiers.familiarity import Familiarity
from wildact.encoding.codebooks import Codebook
from wildact.model.gist import GIST
from wildact.model.kinds import CLASSIFIERS
from wildact.model.recipe import Head
from wildact.model.samples import ChunkFiles
from wildact.model.spans import FINAL
from wildact.storage.state import State, read_state
from wildact.timeline.familiar import WINDOW_S, doubted
from wildact.timeline.model import BoutModel
from wildact.timeline.search import WindowSearch
from wildact.timeline.steps import Steps
from wildact.timeline.timeline import Timeline
from wildact.video.footage import Footage


def steps_of(
    footage: Footage, files: ChunkFiles, head: Head, codebooks: Mapping[str, Codebook]
) -> Steps:
    """As fine as the finest bins of the features that always count."""
    required = (name for name in head.encodings if name not in head.optional)
    seconds = min(codebooks[name].settings.bin_seconds or 1 for name in required)
    return Steps.of(footage, seconds, {name: files[head.encoded(name)] for name in codebooks})


def fold_state(classifiers: Sequence[Path], fold: int | None) -> State:
    """Empty for a fold that had no bout to learn from."""
    name = f"label.{FINAL if fold is None else fold}"
    return read_state(next(path for path in classifiers if path.stem == name))


def load_finder(
    state: State, codebooks: Mapping[str, Codebook], clip_seconds: float
) -> BoutModel | WindowSearch:
    features = {name: each for name, each in codebooks.items() if name != GIST}
    if state["method"] == "bouts":
        return BoutModel.load(state["fitted"], features)
    classifier = import_module(CLASSIFIERS[state["method"]]).load(state["fitted"])
    return WindowSearch(state["classes"], classifier, features, clip_seconds)


def search(
    state: State,
    steps: Steps,
    codebooks: Mapping[str, Codebook],
    clip_seconds: float,
    tracks: Sequence[str | None],
) -> Iterator[Timeline]:
    """One timeline for each of the pose `tracks`, if the model tells them apart; else one."""
    if not state:
        nothing = np.zeros((len(steps), 0), np.float32)
        yield Timeline([], [], steps.shown, nothing, nothing > 0)
        return
    finder = load_finder(state, codebooks, clip_seconds)
    apart = tracks and isinstance(finder, BoutModel) and finder.by_subject
    seconds = WINDOW_S if isinstance(finder, BoutModel) else clip_seconds
    for number, name in enumerate(tracks if apart else [None]):
        own = replace(steps, subject=number if apart else None)
        timeline = replace(finder(own), subject=name)
        known = state.get("familiarity")
        yield (
            doubted(timeline, own, codebooks, Familiarity(**known), seconds) if known else timeline
        )
