"""`wildact train`."""

import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from natsort import natsorted

from wildact.cli.machine import Machine
from wildact.cli.quiet_run import run_quietly
from wildact.cli.scores import score_in_words
from wildact.cli.terminal import count, say, say_rejected
from wildact.core.errors import WildactError
from wildact.dataset.boxes import read_true_boxes
from wildact.dataset.media import is_pose
from wildact.settings.config import load_config
from wildact.storage.artifact import read_artifact, read_header, stored_key
from wildact.storage.atomic import atomic
from wildact.storage.without_pandas import spare_pandas
from wildact.workflow.folder import TOP_MODEL, claim
from wildact.workflow.study import Study

_SHOWN_CLASSES = 30
_VIEWS, _POSES = {True: "stereo", False: "mono", None: "unreadable"}, "of poses alone"


def train(
    options: dict[str, Any], experiments: list[str], configfile: Path | None, machine: Machine
) -> None:
    spare_pandas()
    overrides = _read_overrides(configfile) | options
    overrides["run"] = experiments or overrides.get("run") or ["recommended"]
    study = Study(load_config(overrides))
    if study.model:
        raise WildactError("config: `model` is for labelling: use `wildact predict`")
    if study.true_boxes:
        # A bad sheet is refused now, and not at the end.
        read_true_boxes(Path(study.true_boxes.value))
    findings = list(_findings(study))
    claim(study.results)
    for line in findings:
        say(line)
    earlier = set(study.results.glob("outdated/*"))
    run_quietly(study, machine)

    out = Path(study.config.results)
    _copy_model(
        study.results / "experiments" / study.recipes[0].name / TOP_MODEL, study.results / TOP_MODEL
    )
    for path in sorted(set(study.results.glob("outdated/*")) - earlier):
        say(f"No longer current, and so moved: {out / 'outdated' / path.name}")
    table = "metrics" if study.finds_bouts else "predictions"
    noted = ["spans.parquet", *(f"experiments/{r.name}/{table}.parquet" for r in study.recipes)]
    notes = (note for name in noted for note in read_header(study.results / name).info["notes"])
    for note in dict.fromkeys(notes):
        say(note)
    rejected, _ = read_artifact(study.results / "rejected.parquet")
    say_rejected(
        {row["clip"]: row["reason"] for row in rejected.to_pylist()}, out / "rejected.parquet"
    )
    for recipe in study.recipes:
        metrics, info = read_artifact(study.results / f"experiments/{recipe.name}/metrics.parquet")
        kind = "cross-validated clip" if len(study.folds) > 1 else "test clip"
        say(f"{recipe.name}: {score_in_words(metrics, kind)}")
        if recipe is study.recipes[0] and not study.finds_bouts:
            for note in info["notes"]:
                say(note)
    if study.finds_bouts:
        folder = f"experiments/{study.recipes[0].name}"
        project = read_artifact(study.results / folder / "exported.parquet")[0]["file"][0]
        say(f"Bouts:  {out / folder / 'bouts.parquet'}; to correct them, {out / project.as_py()}")
    say(f"Report: {out / 'report.html'}")
    which = f" ({study.recipes[0].name})" if len(study.recipes) > 1 else ""
    say(f"Model:  {out / TOP_MODEL}{which}")


def _read_overrides(configfile: Path | None) -> dict[str, Any]:
    try:
        overrides = (yaml.safe_load(configfile.read_bytes()) if configfile else None) or {}
    except yaml.YAMLError as error:
        raise WildactError(f"{configfile} is not valid YAML: {error}") from None
    if not isinstance(overrides, dict):
        raise WildactError(f"{configfile} must hold lines of the form `name: value`")
    return overrides


def _findings(study: Study) -> Iterator[str]:
    views = Counter(_view(study, name) for name in study.clips)
    kinds = ", ".join(
        f"{views[kind]:,} {kind}" for kind in (*_VIEWS.values(), _POSES) if views[kind]
    )
    noun = "recording" if study.finds_bouts else "clip"
    classes = _behaviours(study) if study.finds_bouts else _classes(study)
    what = count(len(classes), "behaviour" if study.finds_bouts else "class")
    link = "with" if study.finds_bouts else "in"
    yield f"{count(len(study.clips), noun)} ({kinds}) {link} {what}:"
    width = max(map(len, classes), default=0)
    for label in natsorted(classes)[:_SHOWN_CLASSES]:
        yield f"  {label:<{width}}  {classes[label]}"
    if len(classes) > _SHOWN_CLASSES:
        yield f"  and {len(classes) - _SHOWN_CLASSES} more"
    if unlabelled := len(study.clips) - len(study.labelled):
        yield f"  {count(unlabelled, noun)} without a label, to predict"
    if unreadable := [c.id for name, c in study.clips.items() if study.glance(name).stereo is None]:
        yield f"Cannot be read, and will be left out: {', '.join(unreadable[:10])}"
    yield from study.notes(study.clips)
    folds = len(study.folds) - 1
    method = f", scored by {folds}-fold cross-validation by group" if folds > 1 else ""
    method = " with the poses" * (study.posed and study.recipes[0].posed) + method
    yield f"Training {', '.join(recipe.name for recipe in study.recipes)}{method}."


def _view(study: Study, name: str) -> str:
    stereo = study.glance(name).stereo
    return _POSES if stereo is False and is_pose(study.clips[name].source.video) else _VIEWS[stereo]


def _classes(study: Study) -> dict[str, str]:
    training = Counter(str(study.clips[name].label) for name in study.training)
    tests = Counter(str(study.clips[name].label) for name in study.labelled) - training
    return {
        label: f"{training[label]:>4} to train" + f", {tests[label]} to test" * (label in tests)
        for label in training
    }


def _behaviours(study: Study) -> dict[str, str]:
    """The parts of one video share its bouts."""
    bouts = {(o.name, bout) for own in study.observed.values() for o in own for bout in o.bouts}
    counts = Counter(bout.label for _, bout in bouts)
    return {label: count(number, "bout").rjust(11) for label, number in counts.items()}


def _copy_model(source: Path, copy: Path) -> None:
    if stored_key(copy) != stored_key(source):
        with atomic(copy) as partial:
            shutil.copyfile(source, partial)
