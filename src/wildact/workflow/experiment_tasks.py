"""The tasks that turn described clips into one experiment's model, predictions and scores."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from typing import Any

from wildact.core.clip import Clip
from wildact.workflow.clip_tasks import ClipTasks, file_stamp, mirror_module
from wildact.workflow.protocol import FINAL, group_numbers
from wildact.workflow.recipe import Head, Recipe
from wildact.workflow.study import Study
from wildact.workflow.survey import frame_size
from wildact.workflow.tables import CANDIDATES, CLASSIFIERS
from wildact.workflow.task import Task

_STEREO_SECTIONS = ("seed", "calibration", "scene_flow", "interest_points")


class Codebooks:
    """Shared by the experiments that encode a feature in the same way."""

    def __init__(self, study: Study, clips: Mapping[str, ClipTasks]) -> None:
        self._study = study
        self._clips = clips
        self._tasks: dict[tuple[str, str], dict[str, Task]] = {}

    def by_fold(self, feature: str, encoding: str) -> dict[str, Task]:
        if (feature, encoding) not in self._tasks:
            self._tasks[feature, encoding] = {
                name: self._fit(feature, encoding, name, fold.training)
                for name, fold in self._study.protocol.folds.items()
            }
        return self._tasks[feature, encoding]

    def _fit(self, feature: str, encoding: str, fold: str, training: list[Clip]) -> Task:
        config = self._study.settings
        mirror = mirror_module(feature, config["encodings"][encoding])
        return Task(
            "fit_codebook",
            [f"codebooks/{feature}.{encoding}/{fold}.parquet"],
            {"descriptors": {c.id: self._clips[c.id].descriptors(feature) for c in training}},
            {
                "settings": config["encodings"][encoding],
                "mirror": mirror,
                "seed": config["seed"],
                "max_rejected_share": config["max_rejected_share"],
            },
            modules=(mirror,) if mirror else (),
            seconds=min(1 + len(training) / 30, 20),
            memory_mb=2500,
        )


class ExperimentTasks:
    def __init__(
        self, study: Study, recipe: Recipe, clips: Mapping[str, ClipTasks], codebooks: Codebooks
    ) -> None:
        self.recipe = recipe
        self._study = study
        self._config = study.settings
        self._folds = study.protocol.folds
        self._clips = clips
        self._folder = f"experiments/{recipe.name}"
        self._every_codebook = {pair: codebooks.by_fold(*pair) for pair in recipe.codebooks}
        self._final_codebook = {
            pair: {FINAL: by_fold[FINAL]} for pair, by_fold in self._every_codebook.items()
        }

    @cached_property
    def model(self) -> Task:
        return Task(
            "pack_model",
            [f"{self._folder}/model.wildact"],
            {
                "codebooks": {
                    ".".join(pair): by_fold[FINAL] for pair, by_fold in self._final_codebook.items()
                },
                "classifiers": self._classifiers[FINAL],
            },
            {
                "recipe": asdict(self.recipe),
                "settings": self._settings_in_use(),
                "packings": self._packings(),
            },
            memory_mb=self._training_memory_mb,
        )

    @cached_property
    def predictions(self) -> Task:
        held_out = [(name, clip) for name, fold in self._folds.items() for clip in fold.held_out]
        inputs = {
            clip.id: {
                "footage": self._clips[clip.id].footage,
                "samples": {role: self._sample(clip, h) for role, h in self.recipe.heads.items()},
            }
            for _, clip in held_out
        }
        clips = {
            clip.id: {"label": clip.label, "fold": fold, "source": vars(clip.source)}
            for fold, clip in held_out
        }
        return Task(
            "predict_labels",
            [f"{self._folder}/predictions.parquet", f"{self._folder}/evidence.parquet"],
            {"classifiers": self._classifiers, "clips": inputs},
            {
                "clips": clips,
                "trained_only": len(self._clips) - len(clips),
                "max_rejected_share": self._config["max_rejected_share"],
            },
            modules=tuple(map(self._classifier_module, self.recipe.heads.values())),
            seconds=1 + 0.01 * len(clips),
            memory_mb=self._training_memory_mb,
        )

    @cached_property
    def metrics(self) -> Task:
        scored = [c for f in self._folds.values() for c in f.held_out if c.label is not None]
        boxes = self._study.true_boxes if self.recipe.regions else None
        return Task(
            "score_predictions",
            [f"{self._folder}/metrics.parquet"],
            {"predictions": self.predictions},
            {
                "groups": group_numbers(scored),
                "gives_evidence": bool(self.recipe.regions),
                "boxes": boxes,
                # The demo's boxes are rendered with its clips, and change with them.
                "boxes_stamp": boxes and self._config["dataset"] and file_stamp(boxes),
                "seed": self._config["seed"],
            },
            memory_mb=1500,
        )

    @cached_property
    def _classifiers(self) -> dict[str, dict[str, Task]]:
        """By fold, then by head."""
        return {
            fold: {role: self._train(fold, role, head) for role, head in self.recipe.heads.items()}
            for fold in self._folds
        }

    def _train(self, fold: str, role: str, head: Head) -> Task:
        training = self._folds[fold].training
        module = self._classifier_module(head)
        return Task(
            "train_classifier",
            [f"{self._folder}/classifiers/{role}.{fold}.parquet"],
            {"samples": {clip.id: self._sample(clip, head) for clip in training}},
            {
                "fold": fold,
                "is_final": fold == FINAL,
                "labels": {clip.id: clip.label for clip in training},
                "groups": group_numbers(training),
                "trusts": [CANDIDATES[source].trust for source in head.regions],
                "module": module,
                "settings": self._config["classifiers"][head.classifier],
                "seed": self._config["seed"],
            },
            modules=(module,),
            seconds=0.5 + len(training) * (0.05 if head.regions else 0.015),
            memory_mb=self._training_memory_mb,
        )

    def _sample(self, clip: Clip, head: Head) -> dict[str, Any]:
        codebooks = self._final_codebook if clip.label is None else self._every_codebook
        return self._clips[clip.id].sample(head, codebooks)

    def _classifier_module(self, head: Head) -> str:
        return CLASSIFIERS[self._config["classifiers"][head.classifier]["method"]]

    @property
    def _training_memory_mb(self) -> float:
        return 1000 + 0.6 * len(self._folds[FINAL].training)

    def _packings(self) -> dict[str, str]:
        """The layout of the training files of each frame size, where they all had the same."""
        layouts = defaultdict(set)
        for clip in self._folds[FINAL].training:
            layouts[frame_size(clip, self._study.facts[clip.id])].add(clip.source.layout)
        agreed = {size: found.pop() for size, found in layouts.items() if len(found) == 1}
        return {size: layout for size, layout in agreed.items() if layout}

    def _settings_in_use(self) -> dict[str, Any]:
        """What `wildact predict` needs to describe a new clip as the training clips were."""
        recipe = self.recipe
        sections = ["working", *(section for kind in recipe.kinds for section in kind.sections)]
        sections += _STEREO_SECTIONS if recipe.stereo else ()
        named = {
            "own_features": recipe.features,
            "encodings": [encoding for _, encoding in recipe.codebooks],
            "classifiers": [head.classifier for head in recipe.heads.values()],
        }
        return {section: self._config[section] for section in sections} | {
            section: {name: entry for name, entry in self._config[section].items() if name in names}
            for section, names in named.items()
        }
