"""The tasks of one clip. The workflow and `wildact predict` both get theirs here."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from wildact.core.clip import Clip
from wildact.dataset.ids import folder_name
from wildact.dataset.signature import file_state
from wildact.workflow.recipe import Head, Recipe
from wildact.workflow.survey import Facts
from wildact.workflow.tables import CANDIDATES, FEATURES, Kind
from wildact.workflow.task import Task

# Measured CPU seconds. They size the jobs and the progress bar, and change no result.
_PER_TASK = 0.01
_PER_DECODED_PIXEL = 2e-9
_CALIBRATION = 0.8
_SCENE_FLOW_PER_PIXEL = 7e-8
_POINTS_PER_FRAME = 0.0007
_ENCODING_PER_FRAME = 0.001


class ClipTasks:
    """`settings` is the config as plain data, or the part of it that a model keeps."""

    def __init__(
        self, clip: Clip, facts: Facts, settings: Mapping[str, Any], made_by: Task | None = None
    ) -> None:
        self.clip = clip
        self.facts = facts
        self.folder = f"clips/{folder_name(clip.id)}"
        self._settings = settings
        self._tasks: dict[str, Task] = {}
        self.footage = Task(
            "inspect_clip",
            [f"{self.folder}/footage.parquet"],
            {"video": made_by} if made_by else {},
            {"source": vars(clip.source), "files": facts.signature, **self._sections("working")},
            seconds=self._decoding_seconds,
            memory_mb=self._decoding_memory_mb + 400,
        )

    def calibration(self) -> Task:
        supplied = self.clip.calibration
        args = {
            **self._sections("calibration", "seed"),
            "focal_px": self.clip.focal_px,
            "file": supplied,
            "file_stamp": supplied and file_stamp(supplied),
        }
        return self._task("calibration", "calibrate", {}, args, _CALIBRATION)

    def scene_flow(self, generic_rig: bool = False) -> Task:
        return self._task(
            "scene_flow" + _suffix(generic_rig),
            "estimate_scene_flow",
            {} if generic_rig else {"calibration": self.calibration()},
            self._sections("scene_flow"),
            _SCENE_FLOW_PER_PIXEL
            * self.facts.frames
            * min(self.facts.pixels, self._settings["scene_flow"]["max_pixels"]),
            memory_mb=1000,
            kind="uncalibrated" if generic_rig else "all",
        )

    def interest_points(self, generic_rig: bool = False) -> Task:
        return self._task(
            "interest_points" + _suffix(generic_rig),
            "detect_interest_points",
            {"scene_flow": self.scene_flow(generic_rig)},
            self._sections("working", "interest_points"),
            _POINTS_PER_FRAME * self.facts.frames,
        )

    def descriptors(self, feature: str) -> Task:
        name = f"descriptors/{feature}"
        if feature not in FEATURES:
            file = self._settings["own_features"][feature].replace("{clip}", self.clip.id)
            args = {"file": file, "file_stamp": file_stamp(file)}
            return self._task(name, "import_features", {}, args, 0)
        kind = FEATURES[feature]
        if not kind.stereo:
            return self._task_of_kind(name, "describe_video", feature, kind, {})
        inputs = {
            "scene_flow": self.scene_flow(kind.generic_rig),
            "interest_points": self.interest_points(kind.generic_rig),
        }
        return self._task_of_kind(name, "describe_motion", feature, kind, inputs)

    def candidates(self, source: str) -> Task:
        name = "regions" if source == "objectness" else source
        return self._task_of_kind(name, "propose_regions", source, CANDIDATES[source], {})

    def described(self, recipe: Recipe) -> list[Task]:
        """All that a recipe needs of the clip before any codebook exists."""
        return [*map(self.descriptors, recipe.features), *map(self.candidates, recipe.regions)]

    def sample(self, head: Head, codebooks: Mapping[tuple[str, str], dict[str, Task]]) -> dict:
        """What a head's classifier reads. `codebooks` are by fold."""
        candidates = [self.candidates(source) for source in head.regions]
        encodings = {
            feature: self._encodings(feature, encoding, head.regions, codebooks[feature, encoding])
            for feature, encoding in head.encodings.items()
        }
        return {"encodings": encodings, "candidates": candidates}

    def _encodings(
        self, feature: str, encoding: str, sources: Sequence[str], codebooks: dict[str, Task]
    ) -> Task:
        kind = ".".join([feature, encoding, *sources])
        name = f"encodings/{kind}"
        if name not in self._tasks:
            mirror = mirror_module(feature, self._settings["encodings"][encoding])
            self._tasks[name] = Task(
                "encode_clip",
                [f"{self.folder}/{name}.parquet"],
                {
                    "descriptors": self.descriptors(feature),
                    "codebooks": codebooks,
                    "candidates": [self.candidates(source) for source in sources],
                },
                {"mirror": mirror},
                modules=(mirror,) if mirror else (),
                kind=kind,
                seconds=_PER_TASK + _ENCODING_PER_FRAME * self.facts.frames * len(codebooks),
                memory_mb=1000,
            )
        return self._tasks[name]

    def _task_of_kind(
        self, name: str, rule: str, kind_name: str, kind: Kind, inputs: dict[str, Task]
    ) -> Task:
        args: dict[str, Any] = {"module": kind.module, "variant": kind.variant}
        args["settings"] = list(self._sections("working", *kind.sections).values())
        if kind.pretrained:
            args["models"] = [file_stamp(self._settings[name]["model"]) for name in kind.sections]
        seconds = kind.seconds * self.facts.frames / 30
        memory_mb = 3000 if kind.pretrained else 700
        return self._task(name, rule, inputs, args, seconds, memory_mb, kind_name, (kind.module,))

    def _task(
        self,
        name: str,
        rule: str,
        inputs: dict[str, Task],
        args: dict[str, Any],
        seconds: float,
        memory_mb: float = 700,
        kind: str = "all",
        modules: tuple[str, ...] = (),
    ) -> Task:
        """A task that reads the clip's frames."""
        if name not in self._tasks:
            self._tasks[name] = Task(
                rule,
                [f"{self.folder}/{name}.parquet"],
                {"footage": self.footage, **inputs},
                {"source": vars(self.clip.source), **args},
                modules,
                kind,
                seconds + self._decoding_seconds,
                memory_mb + self._decoding_memory_mb,
            )
        return self._tasks[name]

    def _sections(self, *names: str) -> dict[str, Any]:
        return {name: self._settings[name] for name in names}

    @property
    def _decoding_seconds(self) -> float:
        return _PER_TASK + _PER_DECODED_PIXEL * self.facts.frames * self.facts.pixels

    @property
    def _decoding_memory_mb(self) -> float:
        """A decoder holds up to about 20 frames of each view."""
        return 60 * self.facts.pixels / 2**20


def mirror_module(feature: str, encoding: Mapping[str, Any]) -> str | None:
    """Where to look for the feature's `mirror`, if the encoding pools mirrored twins."""
    return FEATURES[feature].mirror if feature in FEATURES and encoding["mirror"] else None


def file_stamp(name: str) -> list[object]:
    """Changes when a file, or a file in a folder, is replaced, even by an older one."""
    path = Path(name)
    return [
        file_state(str(file)) for file in (sorted(path.rglob("*")) if path.is_dir() else [path])
    ]


def _suffix(generic_rig: bool) -> str:
    return "_uncalibrated" if generic_rig else ""
