"""Labels new clips with a model file, by running the workflow's own scripts in a scratch folder."""

import runpy
import shutil
from functools import cache
from pathlib import Path
from typing import Any

from wildact.core.clip import Clip
from wildact.core.errors import ClipRejected
from wildact.model.file import Model
from wildact.model.recogniser import Recogniser, Verdict
from wildact.storage.artifact import Artifact
from wildact.storage.state import write_state
from wildact.video.footage import Footage, read_footage
from wildact.workflow.clip_tasks import ClipTasks
from wildact.workflow.fingerprint import script_path
from wildact.workflow.job import carry_out, locate
from wildact.workflow.protocol import FINAL
from wildact.workflow.recipe import Recipe
from wildact.workflow.survey import Facts
from wildact.workflow.task import Task, upstream


class Predictor:
    def __init__(self, model: Model, scratch: Path) -> None:
        self._recipe = Recipe.from_dict(model.recipe)
        self._settings = model.settings
        self._scratch = scratch
        self._codebooks = {}
        for number, pair in enumerate(self._recipe.codebooks):
            given = Task("fit_codebook", [f"codebooks/{number}.parquet"])
            write_state(Artifact(scratch / given.outputs[0]), model.codebooks[".".join(pair)])
            self._codebooks[pair] = {FINAL: given}
        self._recogniser = Recogniser(model.classifiers, FINAL)

    def judge(self, clip: Clip, facts: Facts) -> tuple[Verdict, Footage]:
        """Raises ClipRejected if the clip is at fault."""
        if self._recipe.stereo and facts.stereo is False:
            raise ClipRejected(
                "it is mono, and this model needs stereo: if the file holds two views, "
                "give --layout; otherwise train a model on mono clips"
            )
        tasks = ClipTasks(clip, facts, self._settings)
        heads = self._recipe.heads.items()
        samples = {role: tasks.sample(head, self._codebooks) for role, head in heads}
        goal = Task("predict_labels", [], {"footage": tasks.footage, "samples": samples})
        try:
            for task in upstream(goal.needs, lambda task: task.rule != "fit_codebook"):
                script = _script(task.rule)
                if reason := carry_out(
                    script["run"], script["REJECTED_AS"], self._scratch, task.order()
                ):
                    raise ClipRejected(reason)
            files = locate(goal.order()["inputs"], self._scratch)
            footage = read_footage(files["footage"], clip.source)
            return self._recogniser.judge(footage, files["samples"]), footage
        finally:
            shutil.rmtree(self._scratch / tasks.folder, ignore_errors=True)


@cache
def _script(rule: str) -> dict[str, Any]:
    return runpy.run_path(str(script_path(rule)))
