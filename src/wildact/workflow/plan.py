"""Every task of a study, found by the path that it writes."""

import re
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path

from wildact.core.clip import Clip
from wildact.core.errors import WildactError
from wildact.dataset.ids import folder_name
from wildact.demo import script
from wildact.settings.config import suggestion
from wildact.workflow.clip_tasks import ClipTasks
from wildact.workflow.experiment_tasks import Codebooks, ExperimentTasks
from wildact.workflow.study import DEMO, Study
from wildact.workflow.tables import CANDIDATES
from wildact.workflow.task import Task, upstream

# What the report may draw for a clip.
_PICTURED = {"calibration", "scene_flow", "regions", *CANDIDATES}


class Plan:
    def __init__(self, study: Study) -> None:
        self.study = study
        self._demo = None if study.config.dataset else self._render_demo()
        self._by_folder = {folder_name(clip.id): clip for clip in study.dataset.clips}
        self._clip_tasks: dict[str, ClipTasks] = {}
        self._experiments: dict[str, ExperimentTasks] = {}

    def everything(self) -> list[Task]:
        models = [self.experiment(recipe.name).model for recipe in self.study.recipes]
        return upstream([*models, self.report], lambda _: True)

    def task_of(self, path: str) -> Task:
        """`path` is under the results folder, and is one that a rule declares."""
        if found := re.fullmatch(r"clips/([^/]+)/(.+)\.parquet", path):
            return self._clip_task(*found.groups())
        if found := re.fullmatch(r"experiments/([^/]+)/(\w+)\.\w+", path):
            return getattr(self.experiment(found[1]), found[2])
        if path.startswith(DEMO):
            if self._demo is None:
                raise WildactError("the demo set is rendered only when there is no `dataset`")
            return self._demo
        return self.rejected if path == "rejected.parquet" else self.report

    def experiment(self, name: str) -> ExperimentTasks:
        if name not in self._experiments:
            recipe = self.study.recipe(name)
            self._experiments[name] = ExperimentTasks(
                self.study, recipe, self._clips, self._codebooks
            )
        return self._experiments[name]

    @cached_property
    def rejected(self) -> Task:
        recipes = self.study.recipes
        described = {
            clip: list(dict.fromkeys(t for r in recipes for t in tasks.described(r)))
            for clip, tasks in self._clips.items()
        }
        return Task(
            "list_rejected",
            ["rejected.parquet"],
            {"clips": described},
            {"left_out": self.study.dataset.left_out},
            seconds=1 + len(described) / 1000,
        )

    @cached_property
    def report(self) -> Task:
        study = self.study
        experiments = [self.experiment(recipe.name) for recipe in study.recipes]
        inputs = {
            "experiments": {
                e.recipe.name: {
                    "model": e.model,
                    "predictions": e.predictions,
                    "metrics": e.metrics,
                }
                for e in experiments
            },
            "clips": {clip: self._pictured(clip) for clip in self._clips},
            "rejected": self.rejected,
        }
        ends = [self.rejected, *(task for e in experiments for task in (e.model, e.metrics))]
        args = {
            "made": [task.outputs[0] for task in upstream(ends, lambda _: True)],
            "experiments": [experiment.recipe.name for experiment in experiments],
            "clips": [asdict(replace(clip, origin="")) for clip in study.dataset.clips],
            "notes": study.notes,
            "cross_validated": study.protocol.cross_validated,
            # Where the results lie is no part of them.
            "config": {name: value for name, value in study.settings.items() if name != "results"},
        }
        outputs = ["report.html", "stages.parquet"]
        return Task("build_report", outputs, inputs, args, seconds=10, memory_mb=2000)

    @cached_property
    def _clips(self) -> dict[str, ClipTasks]:
        return {clip.id: self._tasks_of(clip) for clip in self.study.dataset.clips}

    @cached_property
    def _codebooks(self) -> Codebooks:
        return Codebooks(self.study, self._clips)

    def _tasks_of(self, clip: Clip) -> ClipTasks:
        if clip.id not in self._clip_tasks:
            facts = self.study.facts_of(clip)
            self._clip_tasks[clip.id] = ClipTasks(clip, facts, self.study.settings, self._demo)
        return self._clip_tasks[clip.id]

    def _pictured(self, clip: str) -> dict[str, Task]:
        made = upstream(self.rejected.inputs["clips"][clip], lambda _: True)
        named = {Path(task.outputs[0]).stem: task for task in made}
        pictured = {name: task for name, task in named.items() if name in _PICTURED}
        return {"footage": self._clips[clip].footage, **pictured}

    def _clip_task(self, folder: str, name: str) -> Task:
        if folder not in self._by_folder:
            hint = suggestion(folder, self._by_folder)
            raise WildactError(f"the data set has no clip '{folder}'{hint}")
        tasks = self._tasks_of(self._by_folder[folder])
        if name.startswith("descriptors/"):
            return tasks.descriptors(name.removeprefix("descriptors/"))
        if name in ("regions", *CANDIDATES):
            return tasks.candidates("objectness" if name == "regions" else name)
        if name == "footage":
            return tasks.footage
        if name == "calibration":
            return tasks.calibration()
        stage = tasks.scene_flow if name.startswith("scene_flow") else tasks.interest_points
        return stage(generic_rig=name.endswith("_uncalibrated"))

    def _render_demo(self) -> Task:
        files = ["takes.parquet", script.SHEET, script.BOXES, *(t.file for t in script.takes())]
        outputs = [f"{DEMO}/{file}" for file in files]
        return Task("render_demo", outputs, args={"seed": self.study.config.seed}, seconds=15)
