"""The share of true positions that pair off with a subject's box, in a set such as `animals`.

SET holds clips.csv, with a column `reach` in pixels, and positions.csv.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from commands import configfile, wildact, write_sheet
from scipy.optimize import linear_sum_assignment


def share_found(true: pd.DataFrame, boxes: pd.DataFrame, reach: float) -> float:
    centres = boxes[["x", "y"]].to_numpy() + boxes[["width", "height"]].to_numpy() / 2
    rows, found = boxes.groupby("frame").indices, 0
    for frame, own in true.groupby("frame"):
        near = (
            np.linalg.norm(
                own[["x", "y"]].to_numpy()[:, None] - centres[rows.get(frame, [])], axis=2
            )
            <= reach
        )
        found += near[linear_sum_assignment(near, maximize=True)].sum()
    return found / len(true)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the results")
    parser.add_argument("--uncounted", action="store_true", help="leave out the column `subjects`")
    parser.add_argument("--cores", default="all")
    options = parser.parse_args()
    data, work = options.set.resolve(), options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    clips, true = (pd.read_csv(data / f"{name}.csv") for name in ("clips", "positions"))
    rows = clips.assign(video=[data / video for video in clips.video])
    rows = rows.drop(columns=["subjects"] * options.uncounted).to_dict("records")
    settings = configfile(work, dataset=write_sheet(work / "clips.csv", rows))
    targets = [f"results/clips/{clip}/subjects.parquet" for clip in clips["clip"]]
    print(wildact("run", *targets, "--cores", options.cores, "--configfile", settings, cwd=work))
    for clip, target in zip(clips.itertuples(), targets, strict=True):
        boxes = pd.read_parquet(work / target)
        share = share_found(true[true["clip"] == clip.clip], boxes, clip.reach)
        print(
            f"{clip.clip}: {boxes.subject.nunique()} of {clip.subjects} subjects, {share:.3f} found"
        )


if __name__ == "__main__":
    main()
