"""Runs to report on, with made-up predictions."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from support.videos import footage_of

from wildact.core.clip import Clip
from wildact.core.regions import Regions
from wildact.evaluation.metrics import evaluate
from wildact.report.findings import ClipFiles, Experiment, Findings, Record, StageCost
from wildact.storage.artifact import Artifact
from wildact.storage.regions import write_regions
from wildact.storage.results import EVIDENCE, REJECTED
from wildact.video.footage import write_footage

BOX = (20, 10, 40, 30)


def clip_files(folder, video, **fields):
    """The footage and candidates of one video."""
    footage = footage_of(video, **fields)
    write_footage(Artifact(folder / "footage.parquet"), footage)
    boxes = np.array([[BOX], [(5, 5, 20, 20)], [[np.nan] * 4]], np.float32)
    regions = Regions(np.zeros(1, np.int32), boxes, np.array([0.9, 0.5, 0.1], np.float32))
    write_regions(Artifact(folder / "regions.parquet"), regions)
    clip = Clip(video.stem, footage.source, video.stem)
    candidates = {"objectness": folder / "regions.parquet"}
    return ClipFiles(clip, folder / "footage.parquet", candidates=candidates)


def experiment(folder, name, predictions, frames=12):
    """Its evidence is BOX in the first `frames` frames of every clip."""
    folder.mkdir(parents=True)
    ids = predictions["clip"].to_pylist()
    boxes = np.tile(np.float32(BOX), (len(ids) * frames, 1)).T
    columns = [np.repeat(ids, frames), np.tile(np.arange(frames), len(ids)), *boxes]
    evidence = pa.table(columns, EVIDENCE.names).cast(EVIDENCE)
    metrics = evaluate(predictions, evidence, None, {clip: clip for clip in ids}, 0, 0)
    paths = [folder / f"{kind}.parquet" for kind in ("predictions", "evidence", "metrics")]
    for table, path in zip((predictions, evidence, metrics), paths, strict=True):
        pq.write_table(table, path)
    return Experiment(name, f"About {name}", *paths, summary={"c": 0.123456789})


def run_of(folder, files, predictions, frames=12, **changes):
    """`predictions` has a table for each experiment. Every clip shows the video of `files`."""
    rows = next(iter(predictions.values())).select(["clip", "label"]).to_pylist()
    clips = [
        replace(files, clip=Clip(row["clip"], files.clip.source, row["clip"], row["label"], "test"))
        for row in rows
    ]
    run = Findings(
        title="Made up",
        experiments=[
            experiment(folder / f"experiment{number}", name, table, frames)
            for number, (name, table) in enumerate(predictions.items())
        ],
        clips=clips,
        rejected=REJECTED.empty_table(),
        notes=[],
        record=Record(
            {"seed": 0, "working": {"fps": 15}},
            {"wildact": "1.2.3"},
            [StageCost("inspect_clip", len(clips), 1.5, 200), StageCost("train", 1, 2.25, 300)],
        ),
        cross_validated=False,
        rendered_demo=False,
        paper=None,
        seed=0,
    )
    return replace(run, **changes)
