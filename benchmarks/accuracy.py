"""Run experiments on a benchmark set through the workflow, and print their scores in Markdown."""

import argparse
from pathlib import Path

import yaml
from commands import configfile, rows_of, wildact, write_sheet

from wildact.evaluation.metrics import estimates
from wildact.storage.artifact import read_artifact

COLUMNS = {
    "accuracy": 100,
    "average_precision": 100,
    "evidence_iou": 1,
    "video_average_precision": 100,
    "roi_similarity": 1,
    "calibration_error": 1,
}


def score_line(metrics: Path) -> str:
    found = estimates(read_artifact(metrics)[0])
    cells = []
    for name, scale in COLUMNS.items():
        digits = 1 if scale == 100 else 3
        estimate = found.get((name, None))
        cell = f"{scale * estimate.value:.{digits}f}" if estimate else ""
        if estimate and estimate.low is not None:
            cell += f" ({scale * estimate.low:.{digits}f}–{scale * estimate.high:.{digits}f})"
        cells.append(cell)
    return " | ".join([*cells, f"{found['clips_left_out', None].value:.0f}"])


def metrics_of(
    experiments: list[str], work: Path, cores: str, preset: str | None, /, **settings: object
) -> list[Path]:
    """Run them, and give each one's scores' file."""
    work.mkdir(parents=True, exist_ok=True)
    files = [f"presets/{preset}.yaml"] if preset else []
    files.append(configfile(work, **settings).name)
    targets = [f"results/experiments/{name}/metrics.parquet" for name in experiments]
    wildact("run", *targets, "--cores", cores, "--configfile", *files, cwd=work)
    return [work / target for target in targets]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=Path, help="with boxes.csv beside it")
    parser.add_argument("work", type=Path, help="a folder for the results")
    parser.add_argument("experiments", nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--preset", help="hadfield2014 or shapovalova2012")
    parser.add_argument("--every", type=int, default=1, help="take every n-th clip of each class")
    parser.add_argument("--cores", default="all")
    parser.add_argument("--set", type=yaml.safe_load, default={}, help="such as '{folds: 3}'")
    parser.add_argument(
        "--columns", type=yaml.safe_load, default={}, help="for every row, such as '{split: null}'"
    )
    options = parser.parse_args()
    sheet = options.sheet.resolve()
    options.work.mkdir(parents=True, exist_ok=True)

    boxes = sheet.with_name("boxes.csv")
    if options.every > 1 or options.columns:
        rows = [row | options.columns for row in rows_of(sheet, options.every)]
        sheet = write_sheet(options.work.resolve() / "clips.csv", rows)

    print(f"| experiment | seed | {' | '.join(COLUMNS)} | left out |")
    for seed in options.seeds:
        settings = {"dataset": sheet, "boxes": boxes, "seed": seed} | options.set
        names = options.experiments
        found = metrics_of(names, options.work, options.cores, options.preset, **settings)
        for name, metrics in zip(names, found, strict=True):
            print(f"| `{name}` | {seed} | {score_line(metrics)} |", flush=True)


if __name__ == "__main__":
    main()
