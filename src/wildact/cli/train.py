"""`wildact train`."""

import json
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from natsort import natsorted

from wildact.cli.quiet_run import run_quietly
from wildact.cli.terminal import count, say, say_rejected
from wildact.core.errors import WildactError
from wildact.dataset.boxes import read_true_boxes
from wildact.evaluation.metrics import estimates
from wildact.settings.config import load_config
from wildact.storage.artifact import read_artifact
from wildact.storage.atomic import atomic
from wildact.storage.without_pandas import spare_pandas
from wildact.workflow.folder import PRIVATE, write_if_changed
from wildact.workflow.outdated import TOP_MODEL
from wildact.workflow.protocol import is_training
from wildact.workflow.schedule import stored_key
from wildact.workflow.study import Study

_SHOWN_CLASSES = 30


def train(
    options: dict[str, str], experiments: list[str], configfile: Path | None, cores: int
) -> None:
    spare_pandas()
    overrides = _read_overrides(configfile) | options
    overrides["run"] = experiments or overrides.get("run") or ["recommended"]
    study = Study(load_config(overrides))
    if study.true_boxes:
        read_true_boxes(
            Path(study.true_boxes)
        )  # so that a bad sheet is refused now, not at the end
    for line in list(_findings(study)):
        say(line)

    resolved = study.results / PRIVATE / "config.json"
    write_if_changed(resolved, json.dumps(study.settings | {"results": "."}, ensure_ascii=False))
    run_quietly(study.results, resolved, cores)

    out = Path(study.config.results)
    _copy_model(
        study.results / "experiments" / study.recipes[0].name / TOP_MODEL, study.results / TOP_MODEL
    )
    rejected, _ = read_artifact(study.results / "rejected.parquet")
    say_rejected(
        {row["clip"]: row["reason"] for row in rejected.to_pylist()}, out / "rejected.parquet"
    )
    for recipe in study.recipes:
        say(f"{recipe.name}: {_score(study, recipe.name)}")
    say(f"Report: {out / 'report.html'}")
    say(f"Model:  {out / TOP_MODEL}")


def _read_overrides(configfile: Path | None) -> dict[str, Any]:
    try:
        overrides = (yaml.safe_load(configfile.read_bytes()) if configfile else None) or {}
    except yaml.YAMLError as error:
        raise WildactError(f"{configfile} is not valid YAML: {error}") from None
    if not isinstance(overrides, dict):
        raise WildactError(f"{configfile} must hold lines of the form `name: value`")
    return overrides


def _findings(study: Study) -> Iterator[str]:
    clips = study.dataset.clips
    views = Counter(facts.stereo for facts in study.facts.values())
    names = {True: "stereo", False: "mono", None: "unreadable"}
    training = Counter(clip.label for clip in clips if is_training(clip))
    others = Counter(clip.label for clip in clips if not is_training(clip))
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
    if unreadable := [clip for clip, facts in study.facts.items() if facts.stereo is None]:
        yield f"Cannot be read, and will be left out: {', '.join(unreadable[:10])}"
    yield from study.notes
    folds = len(study.protocol.folds) - 1
    method = f", scored by {folds}-fold cross-validation by group" if folds else ""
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
        return "no score, as no labelled clip was held out"
    accuracy = found["accuracy", None]
    scored, left_out = (int(found[name, None].value) for name in ("clips", "clips_left_out"))
    kind = "cross-validated clip" if study.protocol.cross_validated else "test clip"
    return (
        f"accuracy {accuracy.value:.1%} (95% interval {accuracy.low:.1%} to {accuracy.high:.1%}) "
        f"on {count(scored, kind)}{f', leaving out {left_out} rejected' if left_out else ''}"
    )
