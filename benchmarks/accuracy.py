"""Run experiments on a benchmark set through the workflow, and print their scores in Markdown."""

import argparse
from pathlib import Path

from commands import configfile, rows_of, wildact, write_sheet

from wildact.evaluation.metrics import estimates
from wildact.storage.artifact import read_artifact

COLUMNS = {
    "accuracy": 100,
    "average_precision": 100,
    "evidence_iou": 1,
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheet", type=Path, help="with boxes.csv beside it")
    parser.add_argument("work", type=Path, help="a folder for the results")
    parser.add_argument("experiments", nargs="+")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--preset", help="hadfield2014 or shapovalova2012")
    parser.add_argument("--every", type=int, default=1, help="take every n-th clip of each class")
    parser.add_argument("--cores", default="all")
    options = parser.parse_args()
    sheet = options.sheet.resolve()
    options.work.mkdir(parents=True, exist_ok=True)

    boxes = sheet.with_name("boxes.csv")
    if options.every > 1:
        sheet = write_sheet(options.work.resolve() / "clips.csv", rows_of(sheet, options.every))

    print(f"| experiment | seed | {' | '.join(COLUMNS)} | left out |")
    for seed in options.seeds:
        settings = {"dataset": sheet, "boxes": boxes, "seed": seed}
        files = [f"presets/{options.preset}.yaml"] if options.preset else []
        files.append(configfile(options.work, **settings).name)
        targets = [f"results/experiments/{name}/metrics.parquet" for name in options.experiments]
        wildact("run", *targets, "--cores", options.cores, "--configfile", *files, cwd=options.work)
        for name, target in zip(options.experiments, targets, strict=True):
            print(f"| `{name}` | {seed} | {score_line(options.work / target)} |", flush=True)


if __name__ == "__main__":
    main()
