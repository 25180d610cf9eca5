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
from wildact.cli.terminal import count, say, say_rejected
from wildact.core.errors import WildactError
from wildact.dataset.boxes import read_true_boxes
from wildact.evaluation.metrics import estimates
from wildact.settings.config import load_config
from wildact.storage.artifact import read_artifact, read_header, stored_key
from wildact.storage.atomic import atomic
from wildact.storage.without_pandas import spare_pandas
from wildact.workflow.folder import TOP_MODEL, claim
from wildact.workflow.study import Study

_SHOWN_CLASSES = 30


def train(
    options: dict[str, str], experiments: list[str], configfile: Path | None, machine: Machine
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
    noted = ["spans.parquet", *(f"experiments/{r.name}/predictions.parquet" for r in study.recipes)]
    notes = (note for name in noted for note in read_header(study.results / name).info["notes"])
    for note in dict.fromkeys(notes):
        say(note)
    rejected, _ = read_artifact(study.results / "rejected.parquet")
    say_rejected(
        {row["clip"]: row["reason"] for row in rejected.to_pylist()}, out / "rejected.parquet"
    )
    for recipe in study.recipes:
        say(f"{recipe.name}: {_score(study, recipe.name)}")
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
    clips, trained = study.dataset.clips, set(study.training)
    views = Counter(study.glance(name).stereo for name in study.clips)
    names = {True: "stereo", False: "mono", None: "unreadable"}
    training = Counter(study.clips[name].label for name in trained)
    others = Counter(clip.label for name, clip in study.clips.items() if name not in trained)
    classes = natsorted(label for label in training | others if label is not None)
    kinds = ", ".join(f"{views[kind]:,} {name}" for kind, name in names.items() if views[kind])
    yield f"{count(len(clips), 'clip')} ({kinds}) in {count(len(classes), 'class')}:"
    width = max(map(len, classes), default=0)
    for label in classes[:_SHOWN_CLASSES]:
        tested = f", {others[label]} to test" if others[label] else ""
        yield f"  {label:<{width}}  {training[label]:>4} to train{tested}"
    if len(classes) > _SHOWN_CLASSES:
        yield f"  and {len(classes) - _SHOWN_CLASSES} more"
    if others[None]:
        yield f"  {count(others[None], 'clip')} without a label, to predict"
    if unreadable := [c.id for name, c in study.clips.items() if study.glance(name).stereo is None]:
        yield f"Cannot be read, and will be left out: {', '.join(unreadable[:10])}"
    yield from study.notes(study.clips)
    folds = len(study.folds) - 1
    method = f", scored by {folds}-fold cross-validation by group" if folds > 1 else ""
    yield f"Training {', '.join(recipe.name for recipe in study.recipes)}{method}."


def _copy_model(source: Path, copy: Path) -> None:
    if stored_key(copy) != stored_key(source):
        with atomic(copy) as partial:
            shutil.copyfile(source, partial)


def _score(study: Study, experiment: str) -> str:
    found = estimates(
        read_artifact(study.results / "experiments" / experiment / "metrics.parquet")[0]
    )
    if ("accuracy", None) not in found:
        return "no score"
    accuracy = found["accuracy", None]
    scored, left_out = (int(found[name, None].value) for name in ("clips", "clips_left_out"))
    kind = "cross-validated clip" if len(study.folds) > 1 else "test clip"
    return (
        f"accuracy {accuracy.value:.1%} (95% interval {accuracy.low:.1%} to {accuracy.high:.1%}) "
        f"on {count(scored, kind)}{f', leaving out {left_out} rejected' if left_out else ''}"
    )
