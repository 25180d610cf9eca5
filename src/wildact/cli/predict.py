"""`wildact predict`: a run of the rules with a given model, and its tables put in plain sight."""

import shutil
import sys
from pathlib import Path
from typing import Any

import pyarrow as pa

from wildact.cli.machine import Machine
from wildact.cli.quiet_run import run_quietly
from wildact.cli.terminal import count, say, say_rejected
from wildact.core.clip import Clip
from wildact.core.errors import WildactError
from wildact.dataset.ids import folder_name
from wildact.dataset.media import as_text
from wildact.model.rejections import rejected_table
from wildact.settings.config import load_config
from wildact.storage.artifact import Artifact, read_artifact, stored_key
from wildact.storage.atomic import atomic
from wildact.storage.spreadsheet import csv_bytes, write_csv
from wildact.storage.without_pandas import spare_pandas
from wildact.workflow.folder import PRIVATE, claim
from wildact.workflow.study import Study

_TABLES = ("predictions", "evidence", "rejected")
_DRAWN = ".evidence.mp4"
# Once a clip is encoded, these are of no more use, and they are most of the disk.
_BULKY = ("descriptors/*.parquet", "scene_flow*.parquet", "interest_points*.parquet")


def predict(options: dict[str, Any], out: Path, draw: bool, machine: Machine) -> None:
    spare_pandas()
    study = Study(load_config(options | {"results": str(out / PRIVATE / "work")}))
    [recipe] = study.recipes
    for note in study.notes(study.clips):
        say(note)
    _check_replaceable(out, [*study.paths, *(clip.source.video for clip in study.clips.values())])
    claim(study.results)
    folder = f"experiments/{recipe.name}"
    drawings = [f"{folder}/annotated/{name}.parquet" for name in study.clips if draw]
    run_quietly(study, machine, [f"{folder}/predictions.parquet", *drawings])

    predictions, info = read_artifact(study.results / folder / "predictions.parquet")
    evidence, _ = read_artifact(study.results / folder / "evidence.parquet")
    if not predictions.num_rows and (out / "predictions.parquet").exists():
        say_rejected(info["rejected"])
        sys.exit(f"No clip was labelled, so the earlier results in {out} stay as they were.")
    videos = {clip.id: clip.source.video for clip in study.clips.values()}
    tables = predictions, evidence, rejected_table(info["rejected"], videos)
    for name, table in zip(_TABLES, tables, strict=True):
        _write(out / name, table)
    drawn = [name for name, clip in study.clips.items() if draw and clip.id not in info["rejected"]]
    _replace_videos(
        out / "annotated", [study.results / folder / f"annotated/{n}{_DRAWN}" for n in drawn]
    )
    for pattern in _BULKY:
        for path in list(study.results.glob(f"clips/**/{pattern}")):
            path.unlink()

    rows = predictions.to_pylist()
    names = [_name(study.clips[folder_name(row["clip"])]) for row in rows]
    width = min(max(map(len, names), default=0), 60)
    for name, row in zip(names, rows, strict=True):
        say(f"{name:<{width}}  {row['probability']:.2f}  {row['predicted']}")
    say(f"Labelled {count(len(rows), 'clip')}: {out / 'predictions.csv'}")
    say_rejected(info["rejected"], out / "rejected.csv")
    if not rows:
        sys.exit(1)


def _name(clip: Clip) -> str:
    """Its file, unless it is only a part of that."""
    if clip.source.start or clip.source.end:
        return clip.id
    return as_text(clip.source.video.removeprefix(f"{Path.cwd()}/"))


def _check_replaceable(out: Path, inputs: list[str]) -> None:
    """Only tables that this command wrote may be replaced, and only if nobody has changed them."""
    given = {Path(path).resolve() for path in inputs}
    if drawn := given & {path.resolve() for path in out.glob(f"annotated/*{_DRAWN}")}:
        raise WildactError(
            f"{min(drawn)} is the input, and would be replaced: choose another --out"
        )
    for name in _TABLES:
        table, sheet = out / f"{name}.parquet", out / f"{name}.csv"
        ours = stored_key(table) == ""
        if sheet.resolve() in given:
            cause = f"{sheet} is the input"
        elif table.exists() and not ours:
            cause = f"{table} was not written by `wildact predict`"
        elif sheet.exists() and not (ours and sheet.read_bytes() == _sheet_of(table)):
            cause = f"{sheet} is your own, or has been edited"
        else:
            continue
        raise WildactError(f"{cause}, and would be replaced: move it, or choose another --out")


def _sheet_of(table: Path) -> bytes:
    return csv_bytes(read_artifact(table)[0])


def _write(stem: Path, table: pa.Table) -> None:
    # A kill between the two must not leave a sheet that looks edited.
    stem.with_suffix(".csv").unlink(missing_ok=True)
    Artifact(stem.with_suffix(".parquet")).write(table.schema, [table])
    write_csv(stem.with_suffix(".csv"), table)


def _replace_videos(folder: Path, videos: list[Path]) -> None:
    for video in videos:
        with atomic(folder / video.name) as partial:
            shutil.copyfile(video, partial)
    names = {video.name for video in videos}
    if old := [path for path in folder.glob(f"*{_DRAWN}") if path.name not in names]:
        for path in old:
            path.unlink()
        say(f"Removed {count(len(old), 'video')} of the earlier predictions from {folder}.")
