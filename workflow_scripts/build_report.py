"""Gather a run's results into the report."""

import platform
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import cv2
import pyarrow as pa

from wildact import __version__
from wildact.core.clip import Clip, Source
from wildact.model.file import read_model
from wildact.report.build import write_report
from wildact.report.findings import ClipFiles, Experiment, Findings, Stage
from wildact.storage.artifact import read_artifact, read_header
from wildact.storage.results import STAGES
from wildact.workflow.job import Order, run_job
from wildact.workflow.timings import stage_costs

LIBRARIES = ("numpy", "scipy", "numba", "av", "scikit-learn", "pyarrow")


def experiment(name: str, files: dict[str, Path], description: str) -> Experiment:
    model = read_model(files["model"])
    predictions = files["predictions"]
    gives_evidence = any(head["regions"] for head in model.recipe["heads"].values())
    return Experiment(
        name,
        description,
        predictions,
        predictions.with_name("evidence.parquet") if gives_evidence else None,
        files["metrics"],
        model.classifiers["label"]["summary"],
        [note for codebook in model.codebooks.values() for note in codebook["notes"]],
        read_header(predictions).info["rejected"],
    )


def clip_files(fields: dict, files: dict[str, Path]) -> ClipFiles:
    clip = replace(Clip(**fields), source=Source(**fields["source"]))
    named = [files.pop(name, None) for name in ("footage", "calibration", "scene_flow")]
    candidates = {"objectness" if name == "regions" else name: files[name] for name in files}
    return ClipFiles(clip, named[0], named[1], named[2], candidates)


def run(order: Order) -> None:
    args, inputs, config = order.args, order.inputs, order.args["config"]
    page, stage_table = order.outputs
    costs = stage_costs(page.path.parent, only=set(args["made"]))
    versions = {
        "wildact": __version__,
        "Python": platform.python_version(),
        "OpenCV": cv2.__version__,
    }
    summary = Findings(
        title=Path(config["dataset"]).name if config["dataset"] else "Demo",
        experiments=[
            experiment(
                name, inputs["experiments"][name], config["experiments"][name]["description"]
            )
            for name in args["experiments"]
        ],
        clips=[clip_files(clip, inputs["clips"][clip["id"]]) for clip in args["clips"]],
        rejected=read_artifact(inputs["rejected"])[0],
        notes=args["notes"],
        settings=config,
        versions=versions | {name: version(name) for name in LIBRARIES},
        stages=[Stage(name, *cost) for name, cost in costs.items()],
        cross_validated=args["cross_validated"],
        rendered_demo=config["dataset"] is None,
        paper=config["paper"],
        seed=config["seed"],
    )
    write_report(summary, page.path)
    # Written last: its key vouches for the page.
    rows = [dict(zip(STAGES.names, (name, *cost), strict=True)) for name, cost in costs.items()]
    stage_table.write(STAGES, [pa.Table.from_pylist(rows, STAGES)])


if __name__ == "__main__":
    run_job(run)
