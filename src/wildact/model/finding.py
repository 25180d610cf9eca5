"""From a run's files to the model that finds a recording's bouts, and to that recording's steps."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path

from wildact.encoding.codebooks import Codebook
from wildact.model.kinds import CLASSIFIERS
from wildact.model.recipe import Head
from wildact.model.samples import ChunkFiles
from wildact.model.spans import FINAL
from wildact.storage.state import read_state
from wildact.timeline.model import BoutModel
from wildact.timeline.search import WindowSearch
from wildact.timeline.steps import Steps
from wildact.video.footage import Footage


def steps_of(
    footage: Footage, files: ChunkFiles, head: Head, codebooks: Mapping[str, Codebook]
) -> Steps:
    """As fine as the finest encoding's bins."""
    seconds = min(codebook.settings.bin_seconds or 1 for codebook in codebooks.values())
    return Steps.of(footage, seconds, {name: files[head.encoded(name)] for name in codebooks})


def load_finder(
    classifiers: Sequence[Path],
    fold: int | None,
    codebooks: Mapping[str, Codebook],
    clip_seconds: float,
) -> BoutModel | WindowSearch | None:
    """None for a fold that had no bout to learn from."""
    name = f"label.{FINAL if fold is None else fold}"
    state = read_state(next(path for path in classifiers if path.stem == name))
    if not state:
        return None
    if state["method"] == "bouts":
        return BoutModel.load(state["fitted"], codebooks)
    classifier = import_module(CLASSIFIERS[state["method"]]).load(state["fitted"])
    return WindowSearch(state["classes"], classifier, codebooks, clip_seconds)
