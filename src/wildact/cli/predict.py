"""`wildact predict`: a run of the rules with a given model, and its tables put in plain sight."""

import shutil
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from wildact.cli.machine import Machine
from wildact.cli.quiet_run import run_quietly
from wildact.cli.scores import score_in_words
from wildact.cli.tables import check_replaceable, remove_tables, replace_tables
from wildact.cli.terminal import count, say, say_rejected
from wildact.core.clip import Clip
from wildact.core.errors import WildactError
from wildact.dataset.ids import folder_name
from wildact.dataset.media import as_text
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
    True: ["bouts", "timeline", "summary", "summary_by_time", "to_check"],
}
_SCORES = {False: ["metrics"], True: ["metrics", "metrics_by_recording"]}
_WORK, _DRAWN = f"{PRIVATE}/work", ".evidence.mp4"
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
    run_quietly(study, machine, [*targets, *drawings, *["ethograms.parquet"] * bouts])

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
    others = {*_TABLES[not bouts], *_SCORES[True]} - {*names}
    if removed := remove_tables(out, sorted(others), inputs):
        say(f"Removed these tables of the earlier predictions: {', '.join(removed)}.")
    drawn = [name for name, clip in study.clips.items() if draw and clip.id not in rejected]
    _replace_videos(out / "annotated", [made / f"annotated/{name}{_DRAWN}" for name in drawn])
    for pattern in _BULKY:
        for path in list(study.results.glob(f"clips/**/{pattern}")):
            path.unlink()

    lines = _bouts(study, tables["bouts"], info, out) if bouts else _labels(study, tables, out)
    for line in lines:
        say(line)
    if "metrics" in tables:
        for note in read_header(made / "metrics.parquet").info.get("notes", []):
            say(note)
        say(f"Against the given labels: {score_in_words(tables['metrics'], 'clip')}")
    say_rejected(rejected, out / "rejected.csv")
    if nothing:
        sys.exit(1)


def _has_truth(study: Study) -> bool:
    """The name of a folder of videos is no label, unless the model knows it."""
    assert study.model
    labels = {clip.label for clip in study.clips.values()}
    return bool(study.observed) or not labels.isdisjoint(study.model.classes)


def _labels(study: Study, tables: dict[str, pa.Table], out: Path) -> Iterator[str]:
    rows = tables["predictions"].to_pylist()
    names = [_name(study.clips[folder_name(row["clip"])]) for row in rows]
    width = min(max(map(len, names), default=0), 60)
    for name, row in zip(names, rows, strict=True):
        yield f"{name:<{width}}  {row['probability']:.2f}  {row['predicted']}"
    yield f"Labelled {count(len(rows), 'clip')}: {out / 'predictions.csv'}"


def _bouts(study: Study, bouts: pa.Table, info: dict, out: Path) -> Iterator[str]:
    """Also writes the page, and the files to correct."""
    from wildact.annotations.export import export

    found = Counter(zip(bouts["clip"].to_pylist(), bouts["label"].to_pylist(), strict=True))
    for clip in list(info["about"])[:_SHOWN_RECORDINGS]:
        counts = (f"{found[clip, name]} {name}" for name in info["classes"] if found[clip, name])
        yield f"{_name(study.clips[folder_name(clip)])}: {', '.join(counts) or 'no bouts'}"
    recordings = count(len(info["about"]), "recording")
    yield f"Found {count(len(bouts), 'bout')} in {recordings}: {out / 'bouts.csv'}"
    page = (study.results / "ethograms.html").read_text(encoding="utf-8")
    page = page.replace('data-folder=""', f'data-folder="{_WORK}/"')
    yield f"Ethograms:  {write_sealed(out / 'ethograms.html', page)}"
    yield f"To correct: {export(out / 'bouts.parquet', out / 'review')[0]}, or the .eaf files"


def _name(clip: Clip) -> str:
    """Its file, unless it is only a part of that."""
    if clip.source.start or clip.source.end:
        return clip.id
    return as_text(clip.source.video.removeprefix(f"{Path.cwd()}/"))


def _check_not_drawn(out: Path, study: Study) -> None:
    given = {Path(clip.source.video).resolve() for clip in study.clips.values()}
    if drawn := given & {path.resolve() for path in out.glob(f"annotated/*{_DRAWN}")}:
        raise WildactError(
            f"{min(drawn)} is the input, and would be replaced: choose another --out"
        )


def _replace_videos(folder: Path, videos: list[Path]) -> None:
    for video in videos:
        with atomic(folder / video.name) as partial:
            shutil.copyfile(video, partial)
    names = {video.name for video in videos}
    if old := [path for path in folder.glob(f"*{_DRAWN}") if path.name not in names]:
        for path in old:
            path.unlink()
        say(f"Removed {count(len(old), 'video')} of the earlier predictions from {folder}.")
