"""Gather a run's results into the report."""

from itertools import chain
from pathlib import Path

from wildact.core.clip import Clip
from wildact.model.file import read_model
from wildact.model.kinds import REGION_FILES
from wildact.model.recipe import Recipe
from wildact.model.samples import ChunkFiles
from wildact.model.spans import read_spans
from wildact.report.build import write_report
from wildact.report.findings import ClipFiles, Experiment, Findings
from wildact.storage.artifact import read_artifact, read_header
from wildact.workflow.order import Order
from wildact.workflow.reporting import replacing_report, run_record


def experiment(model_file: Path, results: list[Path], heat: list[Path], config: dict) -> Experiment:
    model, (predictions, evidence, metrics) = read_model(model_file), results
    gives_evidence = Recipe.from_dict(model.recipe).locates
    return Experiment(
        model.recipe["name"],
        config["experiments"][model.recipe["name"]]["description"],
        predictions,
        evidence if gives_evidence else None,
        metrics,
        model.classifiers["label"]["summary"],
        [note for codebook in model.codebooks.values() for note in codebook["notes"]],
        read_header(predictions).info["rejected"],
        {path.stem: path for path in heat if path.parents[1] == model_file.parent},
        read_artifact(metrics.with_name("suspect_labels.parquet"))[0].to_pylist(),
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
    # Candidates that gave way to the subjects would only mislead.
    on_subjects = read_model(given.models[0]).classifiers["label"]["on_subjects"]
    regions = [] if on_subjects and len(given.models) == 1 else given.regions
    files = order.by_clip(given.footage, given.calibrations, given.scene_flow, regions)
    results = zip(given.models, given.predictions, given.evidence, given.metrics, strict=True)
    spans = read_spans(given.spans)
    groups = {span.clip: {"group": span.group} for span in spans}
    rows = {folder: row | groups.get(row["id"], {}) for folder, row in order.params.clips}
    noted = (
        read_header(path).info["notes"]
        for path in (given.spans, *given.predictions, given.metrics[0])
    )
    record = run_record(order, [*given.models, *given.metrics, given.rejected])
    findings = Findings(
        title=order.params.title,
        experiments=[experiment(model, rest, given.heat, config) for model, *rest in results],
        clips=[clip_files(row, files[folder]) for folder, row in rows.items()],
        rejected=read_artifact(given.rejected)[0],
        notes=list(dict.fromkeys(chain(order.params.notes, *noted))),
        record=record,
        cross_validated=any(span.fold is not None for span in spans),
        rendered_demo=config["dataset"] is None,
        paper=config["paper"],
        seed=config["seed"],
    )
    with replacing_report(order, record) as page:
        write_report(findings, page)
