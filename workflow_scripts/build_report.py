"""Gather a run's results into the report."""

import platform
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import cv2
import pyarrow as pa

from wildact import __version__
from wildact.core.clip import Clip
from wildact.dataset.signature import signature
from wildact.model.file import read_model
from wildact.model.kinds import REGION_FILES
from wildact.model.samples import ChunkFiles
from wildact.model.spans import read_spans
from wildact.report.build import write_report
from wildact.report.findings import ClipFiles, Experiment, Findings, StageCost
from wildact.storage.artifact import read_artifact, read_header, stored_key
from wildact.storage.results import STAGES
from wildact.workflow.folder import set_aside
from wildact.workflow.order import Order
from wildact.workflow.timings import stage_costs

LIBRARIES = ("numpy", "scipy", "numba", "av", "scikit-learn", "pyarrow")


def experiment(model_file: Path, results: list[Path], config: dict) -> Experiment:
    model, (predictions, evidence, metrics) = read_model(model_file), results
    gives_evidence = any(head["regions"] for head in model.recipe["heads"].values())
    return Experiment(
        model.recipe["name"],
        config["experiments"][model.recipe["name"]]["description"],
        predictions,
        evidence if gives_evidence else None,
        metrics,
        model.classifiers["label"]["summary"],
        [note for codebook in model.codebooks.values() for note in codebook["notes"]],
        read_header(predictions).info["rejected"],
    )


def clip_files(row: dict, files: ChunkFiles) -> ClipFiles:
    """Of a long clip, the chunk in the middle is pictured."""
    middle = {name: paths[len(paths) // 2] for name, paths in files.items()}
    return ClipFiles(
        Clip.from_row(row),
        middle["footage"],
        middle.get("calibration"),
        middle.get("scene_flow"),
        {source: middle[name] for source, name in REGION_FILES.items() if name in middle},
    )


def run(order: Order) -> None:
    given, config = order.input, order.params.config
    stage_table, page, parts = order.outputs
    ends = [*given.models, *given.metrics, given.rejected]
    costs = stage_costs(order.results, [str(path.relative_to(order.results)) for path in ends])
    files = order.by_clip(given.footage, given.calibrations, given.scene_flow, given.regions)
    results = zip(given.models, given.predictions, given.evidence, given.metrics, strict=True)
    spans = read_spans(given.spans)
    groups = {span.clip: {"group": span.group} for span in spans}
    rows = {folder: row | groups.get(row["id"], {}) for folder, row in order.params.clips}
    noted = (read_header(path).info["notes"] for path in (given.spans, *given.predictions))
    versions = {
        "wildact": __version__,
        "Python": platform.python_version(),
        "OpenCV": cv2.__version__,
    }
    findings = Findings(
        title=order.params.title,
        experiments=[experiment(model, rest, config) for model, *rest in results],
        clips=[clip_files(row, files[folder]) for folder, row in rows.items()],
        rejected=read_artifact(given.rejected)[0],
        notes=list(dict.fromkeys(chain(order.params.notes, *noted))),
        settings=config,
        versions=versions | {name: version(name) for name in LIBRARIES},
        stages=[StageCost(name, *cost) for name, cost in costs.items()],
        cross_validated=any(span.fold is not None for span in spans),
        rendered_demo=config["dataset"] is None,
        paper=config["paper"],
        seed=config["seed"],
    )
    # The user may have edited a figure there, or added one.
    held = list(parts.path.glob("*"))
    if held and (
        any(map(Path.is_dir, held)) or signature(str(parts.path)) != _as_written(stage_table.path)
    ):
        print(f"report/ had been changed, and is now {set_aside(parts.path, order.results)}")
    write_report(findings, page.path)
    # Written last: its key vouches for the page.
    stages = [dict(zip(STAGES.names, (name, *cost), strict=True)) for name, cost in costs.items()]
    written = {"report": signature(str(parts.path))}
    stage_table.write(STAGES, [pa.Table.from_pylist(stages, STAGES)], written)


def _as_written(stage_table: Path) -> str | None:
    return read_header(stage_table).info.get("report") if stored_key(stage_table) else None
