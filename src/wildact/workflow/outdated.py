"""Moves aside the results of other data or settings that this run will not redo."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from wildact.core.errors import WildactError
from wildact.workflow.plan import Plan
from wildact.workflow.schedule import stored_key

TOP_MODEL = "model.wildact"


def set_aside_outdated(plan: Plan) -> Iterator[str]:
    """Yields a note for each."""
    results = plan.study.results
    asked = {recipe.name for recipe in plan.study.recipes}
    current = set(asked)
    for folder in sorted((results / "experiments").glob("*/")):
        if folder.name in asked or _is_current(plan, folder.name):
            current.add(folder.name)
        else:
            yield _set_aside(folder, results)
    model_keys = {plan.experiment(name).model.key for name in current}
    if (results / TOP_MODEL).exists() and stored_key(results / TOP_MODEL) not in model_keys:
        yield _set_aside(results / TOP_MODEL, results)


def _is_current(plan: Plan, name: str) -> bool:
    try:
        experiment = plan.experiment(name)
    except WildactError:
        return False
    tasks = (experiment.model, experiment.predictions, experiment.metrics)
    return all(stored_key(plan.study.results / t.outputs[0]) in (t.key, None) for t in tasks)


def _set_aside(path: Path, results: Path) -> str:
    aside = results / "outdated" / path.name
    if aside.is_dir():
        shutil.rmtree(aside)
    aside.parent.mkdir(exist_ok=True)
    path.replace(aside)
    return f"{path.name} was made from other data or settings, and is now in {aside.parent}."
