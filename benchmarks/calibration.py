"""Calibration's accuracy, honesty and speed: python benchmarks/calibration.py DATA [--every N].

DATA holds `stereo_actions` and `real_rigs`. The focal error is the median |ln(estimate / truth)|.
"""

import time
from pathlib import Path
from typing import Annotated, Any

import cv2
import numpy as np
import pandas as pd
import typer

from wildact.core.clip import Clip
from wildact.core.errors import ClipRejected
from wildact.dataset.reading import read_clips
from wildact.geometry.calibration.calibrate import calibrate
from wildact.settings.defaults import defaults
from wildact.settings.stages import CalibrationSettings, WorkingSettings
from wildact.video.inspection import inspect

PAPER = {"method": "paper", "repetitions": 100, "match_frames": 20}


def main(
    data: Path,
    every: Annotated[int, typer.Option(help="Use every n-th clip of stereo_actions.")] = 1,
    paper: Annotated[bool, typer.Option(help="Run the published method alone.")] = False,
) -> None:
    cv2.setNumThreads(1)
    settings = CalibrationSettings(**defaults()["calibration"] | (PAPER if paper else {}))
    rendered = measure(data / "stereo_actions", every, settings)
    real = measure(data / "real_rigs", 1, settings)
    pans = rendered[rendered.camera_motion == "pan"]
    figures = {
        f"stereo_actions (rendered, {len(rendered)} clips): focal error": rendered.error.median(),
        "  clips with a pan": pans.error.median(),
        "  95th percentile": rendered.error.quantile(0.95),
        "  share whose interval holds the truth": rendered.holds.mean(),
        "  median ln(high / low), clips with a pan": pans.width.median(),
        "  CPU seconds a clip": rendered.seconds.mean(),
        "real_rigs: focal error on kitti_turn": real.error["kitti_turn"],
        "  on the fountain pairs": real.error.filter(like="fountain").median(),
        "  share of all whose interval holds the truth": real.holds.mean(),
    }
    for name, value in figures.items():
        print(f"{name:55}{value:8.3f}")
    summary = {"error": "median", "width": "median", "holds": "mean", "row_error_px": "median"}
    print(rendered.groupby(["camera_motion", "rig"]).agg(summary).round(3).to_string())
    print(pd.crosstab([rendered.camera_motion, rendered.rig], rendered.source).to_string())
    print(real.round(3).to_string())


def measure(folder: Path, every: int, settings: CalibrationSettings) -> pd.DataFrame:
    truth = pd.read_csv(folder / "rigs.csv", index_col="clip")
    clips = read_clips(folder / "clips.csv", None, [])[::every]
    rows = {clip.id: score(clip, truth.focal_px[clip.id], settings) for clip in clips}
    return pd.DataFrame.from_dict(rows, orient="index").join(truth)


def score(clip: Clip, focal_px: float, settings: CalibrationSettings) -> dict[str, Any]:
    """A rejected clip counts as wrong by a factor of 100."""
    footage = inspect(clip.source, WorkingSettings(**defaults()["working"]))
    start = time.process_time()
    try:
        found = calibrate(footage, settings, seed=0)
    except ClipRejected as reason:
        print(f"{clip.id} is rejected: {reason}")
        return {"error": np.log(100), "holds": False, "source": "rejected"}
    return {
        "error": abs(np.log(found.focal_px / focal_px)),
        "width": np.log(found.focal_high_px / found.focal_low_px),
        "holds": found.focal_low_px <= focal_px <= found.focal_high_px,
        "source": found.focal_source,
        "found_k1": found.k1,
        "row_error_px": found.diagnostics["row_error_px"],
        "seconds": time.process_time() - start,
    }


if __name__ == "__main__":
    typer.run(main)
