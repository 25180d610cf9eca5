"""`wildact predict`: a run of the rules with a given model, and its tables put in plain sight."""

import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from wildact.cli.machine import Machine
from wildact.cli.quiet_run import run_quietly
from wildact.cli.scores import score_in_words
from wildact.cli.tables import check_replaceable, remove_tables, replace_tables
from wildact.cli.terminal import count, say, say_rejected
from wildact.core.clip import Clip
from wildact.core.errors import WildactError
from wildact.dataset.ids import folder_name
from wildact.dataset.media import as_text
from wildact.evaluation.advice import unfamiliar_notes
from wildact.model.rejections import rejected_table
from wildact.settings.config import load_config
from wildact.storage.artifact import read_artifact, read_header
from wildact.storage.atomic import atomic
from wildact.storage.sealed import write_sealed
from wildact.storage.without_pandas import spare_pandas
from wildact.workflow.folder import PRIVATE, claim
from wildact.workflow.study import Study

# By whether bouts are found. The first of each stands for all that its rule makes.
_TABLES = {
    False: ["predictions", "evidence"],
    True: ["bouts", "timeline", "summary", "summary_by_time", "summary_by_subject", "to_check"],
}
_SCORES = {False: ["metrics", "suspect_labels"], True: ["metrics", "metrics_by_recording"]}
_WORK, _DRAWN, _SUBJECTS = f"{PRIVATE}/work", ".evidence.mp4", ".subjects.parquet"
# Once a clip is encoded, these are of no more use, and they are most of the disk.
_BULKY = ("descriptors/*.parquet", "scene_flow*.parquet", "interest_points*.parquet")
_SHOWN_RECORDINGS = 30


def predict(options: dict[str, Any], out: Path, draw: bool, machine: Machine) -> None:
    spare_pandas()
    study = Study(load_config(options | {"results": str(out / _WORK)}))
    [recipe], bouts = study.recipes, study.finds_bouts
    for note in study.notes(study.clips):
        say(note)
    names = _TABLES[bouts] + _SCORES[bouts] * _has_truth(study)
    inputs = [*study.paths, *study.settings["annotations"]]
    check_replaceable(out, [*names, "rejected"], inputs)
    _check_not_drawn(out, study)
    claim(study.results)
    folder = f"experiments/{recipe.name}"
    drawings = [f"{folder}/annotated/{name}.parquet" for name in study.clips if draw]
    targets = [f"{folder}/{name}.parquet" for name in (names[0], "metrics") if name in names]
    followed = [name for name in study.clips if recipe.has_subjects]
    # A short clip's subjects are found on the way.
    linked = [f"clips/{name}/subjects.parquet" for name in followed if len(study.chunks(name)) > 1]
    run_quietly(study, machine, [*targets, *drawings, *linked, *["ethograms.parquet"] * bouts])

    made = study.results / folder
    info = read_header(made / f"{names[0]}.parquet").info
    rejected = info["rejected"]
    nothing = len(rejected) == len(study.clips)
    if nothing and (out / f"{names[0]}.parquet").exists():
        say_rejected(rejected)
        sys.exit(f"No clip was labelled, so the earlier results in {out} stay as they were.")
    tables = {name: read_artifact(made / f"{name}.parquet")[0] for name in names}
    videos = {clip.id: clip.source.video for clip in study.clips.values()}
    replace_tables(out, tables | {"rejected": rejected_table(rejected, videos)}, {"bouts": info})
    others = {*_TABLES[not bouts], *_SCORES[True], *_SCORES[False]} - {*names}
    if removed := remove_tables(out, sorted(others), inputs):
        say(f"Removed these tables of the earlier predictions: {', '.join(removed)}.")
    drawn = [name for name, clip in study.clips.items() if draw and clip.id not in rejected]
    _replace_files(out / "annotated", _DRAWN, {n: made / f"annotated/{n}{_DRAWN}" for n in drawn})
    paths = {name: study.results / f"clips/{name}/subjects.parquet" for name in followed}
    found = {name: path for name, path in paths.items() if pq.read_metadata(path).num_rows}
    _replace_files(out / "subjects", _SUBJECTS, found)
    for pattern in _BULKY:
        for path in list(study.results.glob(f"clips/**/{pattern}")):
            path.unlink()

    for line in (_bouts if bouts else _labels)(study, tables, info, out):
        say(line)
    if "metrics" in tables:
        say(f"Against the given labels: {score_in_words(tables['metrics'], 'clip')}")
        for note in read_header(made / "metrics.parquet").info["notes"]:
            say(note)
    say_rejected(rejected, out / "rejected.csv")
    if nothing:
        sys.exit(1)


def _has_truth(study: Study) -> bool:
    """The name of a folder of videos is no label, unless the model knows it."""
    assert study.model
    labels = {clip.label for clip in study.clips.values()}
    return bool(study.observed) or not labels.isdisjoint(study.model.classes)


def _labels(study: Study, tables: dict[str, pa.Table], info: dict, out: Path) -> Iterator[str]:
    rows = tables["predictions"].to_pylist()
    names = [_name(study.clips[folder_name(row["clip"])]) for row in rows]
    width = min(max(map(len, names), default=0), 60)
    for name, row in zip(names, rows, strict=True):
        flag = "  (unfamiliar)" * bool(row["unfamiliar"])
        yield f"{name:<{width}}  {row['probability']:.2f}  {row['predicted']}{flag}"
    yield from unfamiliar_notes(
        [n for n, r in zip(names, rows, strict=True) if r["unfamiliar"]], "clip"
    )
    yield from info["notes"]
    yield f"Labelled {count(len(rows), 'clip')}: {out / 'predictions.csv'}"


def _bouts(study: Study, tables: dict[str, pa.Table], info: dict, out: Path) -> Iterator[str]:
    """Also writes the page, and the files to correct."""
    from wildact.annotations.export import export
    from wildact.report.recordings import unfamiliar_shares

    bouts = tables["bouts"]
    found = Counter(zip(bouts["clip"].to_pylist(), bouts["label"].to_pylist(), strict=True))
    for clip in list(info["about"])[:_SHOWN_RECORDINGS]:
        counts = (f"{found[clip, name]} {name}" for name in info["classes"] if found[clip, name])
        yield f"{_name(study.clips[folder_name(clip)])}: {', '.join(counts) or 'no bouts'}"
    yield from unfamiliar_notes(list(unfamiliar_shares(tables["summary"])), "recording")
    recordings = count(len(info["about"]), "recording")
    yield f"Found {count(len(bouts), 'bout')} in {recordings}: {out / 'bouts.csv'}"
    page = (study.results / "ethograms.html").read_text(encoding="utf-8")
    page = page.replace('data-folder=""', f'data-folder="{_WORK}/"')
    yield f"Ethograms:  {write_sealed(out / 'ethograms.html', page)}"
    yield f"To correct: {export(out / 'bouts.parquet', out / 'review')[0]}, or the .eaf files"


def _name(clip: Clip) -> str:
    """Its file, unless it is only a part of that."""
    if clip.source.start or clip.source.end or clip.source.crop:
        return clip.id
    return as_text(clip.source.video.removeprefix(f"{Path.cwd()}/"))


def _check_not_drawn(out: Path, study: Study) -> None:
    given = {Path(clip.source.video).resolve() for clip in study.clips.values()}
    if drawn := given & {path.resolve() for path in out.glob(f"annotated/*{_DRAWN}")}:
        raise WildactError(
            f"{min(drawn)} is the input, and would be replaced: choose another --out"
        )


def _replace_files(folder: Path, ending: str, files: dict[str, Path]) -> None:
    """`files` are by clip, and get its name with that ending."""
    for name, file in files.items():
        with atomic(folder / f"{name}{ending}") as partial:
            shutil.copyfile(file, partial)
    if old := [p for p in folder.glob(f"*{ending}") if p.name.removesuffix(ending) not in files]:
        for path in old:
            path.unlink()
        say(f"Removed {count(len(old), 'file')} of the earlier predictions from {folder}.")
