"""Hadfield's Table 1 under the paper's preset, and without the departures that it can drop."""

import argparse
from pathlib import Path

from accuracy import metrics_of

from wildact.evaluation.metrics import estimates
from wildact.storage.artifact import read_artifact

UNCALIBRATED = ["hof", "motion3d_uncalibrated"]
CALIBRATED = [
    "motion3d",
    "motion3d_unnormalised",
    "motion3d_roll",
    "motion3d_pitch",
    "motion3d_pca",
]
# For each sheet, the rows: their experiments, and their changes to the preset's `motion3d`.
ROWS = {
    "clips": [(CALIBRATED, {})],
    "clips_calibrated": [
        (UNCALIBRATED + CALIBRATED, {}),
        (["motion3d_pca"], {"camera_motion": "keep"}),
        (["motion3d_pca"], {"min_speed": 0}),
        (["motion3d_pca"], {"camera_motion": "keep", "min_speed": 0}),
        (["motion3d_pca"], {"angles": "printed"}),
    ],
}


def cell(metrics: Path) -> str:
    found = estimates(read_artifact(metrics)[0])
    left_out = found["clips_left_out", None].value
    return f"{100 * found['average_precision', None].value:.1f} ({left_out:.0f} left out)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of stereo_actions")
    parser.add_argument("work", type=Path, help="a folder for the results")
    parser.add_argument("--sheets", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--cores", default="all")
    options = parser.parse_args()
    for name in options.sheets:
        sheet, work = options.folder.resolve() / f"{name}.csv", options.work / name
        for experiments, changes in ROWS[name]:
            found = metrics_of(
                experiments, work, options.cores, "hadfield2014", dataset=sheet, motion3d=changes
            )
            print(name, changes, dict(zip(experiments, map(cell, found), strict=True)), flush=True)


if __name__ == "__main__":
    main()
