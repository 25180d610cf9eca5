"""model.wildact: one Parquet file of JSON and arrays, so loading it runs no code."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from wildact.core.clip import Layout
from wildact.core.errors import WildactError
from wildact.storage.artifact import Artifact, read_header
from wildact.storage.state import State, read_state, write_state


@dataclass(frozen=True)
class Model:
    """`codebooks` are by "feature.encoding", and `classifiers` by the head of the recipe.

    `packings` gives the layout that the training files of each frame size had, and
    `clip_seconds` the usual length of a training clip.
    """

    written_by: str
    recipe: dict[str, Any]
    settings: dict[str, Any]
    packings: dict[str, Layout]
    codebooks: dict[str, State]
    classifiers: dict[str, State]
    clip_seconds: float = 2.0

    @property
    def finds_bouts(self) -> bool:
        return self.classifiers["label"]["method"] == "bouts"

    @property
    def tells_subjects_apart(self) -> bool:
        return self.classifiers["label"]["fitted"].get("by_subject", False)

    def adapt_to_windows(self) -> None:
        """Let a model of clips label the windows of a recording, which are pooled from bins."""
        self.recipe["heads"].pop("evidence", None)
        self.recipe["candidates"] = None
        if self.recipe["heads"]["label"]["regions"]:
            raise WildactError(
                f"a model of '{self.recipe['name']}' chooses a region in each clip, and cannot "
                "search a recording: use one with a whole-clip classifier, such as 'recommended'"
            )
        for codebook in (each["fitted"] for each in self.codebooks.values()):
            codebook["settings"]["bin_seconds"] = codebook["settings"]["bin_seconds"] or 0.5
            for part in codebook["channels"]:
                # A bin serves many windows, so each feature counts as lying in the middle of one.
                part["projection"]["clip_time"] *= 1e-9

    @property
    def classes(self) -> list[str]:
        return self.classifiers["label"]["classes"]


def write_model(target: Artifact, model: Model) -> None:
    write_state(target, vars(model))


def read_model(path: Path | str) -> Model:
    if not Path(path).is_file():
        raise WildactError(f"there is no model file at {path}")
    try:
        model = Model(**read_state(Path(path)))
        for migrate in _MIGRATIONS[read_header(path).format - 1 :]:
            migrate(model)
        return model
    except MemoryError:
        raise
    except (OSError, pa.ArrowException, ValueError, KeyError, TypeError) as error:
        raise WildactError(f"{path} is damaged, or is not a wildact model") from error


_UNPINNED = {"revision": None, "digest": None, "rescale": False}
_IMPLIED_BY_FORMAT_1: dict[str, dict[str, Any]] = {
    "network": _UNPINNED | {"at_key_frames": False},
    "people": _UNPINNED,
    "calibration": {"quick_matches": False},
    "scene_flow": {"every_frame": True},
    "tracks": {"skip_still": False},
    "tubes": {"own_flow": True, "valley": 0},
    "motion3d": {"min_speed": 0},
    "objectness": {
        "box_overlap": 0.7,
        "size_power": 0,
        "colour_weight": 0.8,
        "region_overlap": 0.75,
    },
}


def _from_format_1(model: Model) -> None:
    """It took a clip in one piece, its `position` covered time, and it lacked some settings."""
    model.settings["chunk_seconds"] = None
    for section in model.settings.keys() & _IMPLIED_BY_FORMAT_1:
        model.settings[section] |= _IMPLIED_BY_FORMAT_1[section]
    fitted = [codebook["fitted"] for codebook in model.codebooks.values()]
    for settings in (*model.settings["encodings"].values(), *(each["settings"] for each in fitted)):
        settings |= {"clip_time": settings["position"], "bin_seconds": None, "trend": 0, "every": 1}
    for projection in (part["projection"] for each in fitted for part in each["channels"]):
        projection["clip_time"] = projection["position"]


# Each brings a model of one format, from the first on, to the next.
_MIGRATIONS = [_from_format_1]
