"""How well a proposer's candidate regions cover the true boxes, and what they cost.

    python benchmarks/candidates.py DATA/jhmdb --proposer objectness --split test

The folder holds `clips.csv` and `boxes.csv`.
"""

import argparse
import importlib
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from wildact.core.clip import Source
from wildact.core.installation import WORKFLOW_ROOT
from wildact.core.regions import Regions, box_iou
from wildact.model.kinds import CANDIDATES
from wildact.settings.base import settings_for
from wildact.settings.config import load_config
from wildact.video.inspection import inspect


def clip_ious(regions: Regions, truth: pd.DataFrame) -> np.ndarray:
    """(R,) each region's mean IoU over the frames that have a true box."""
    boxes = regions.at(truth["frame"].to_numpy())
    return box_iou(boxes, truth[["x", "y", "width", "height"]].to_numpy()).mean(axis=1)


def measure(
    folder: Path, clips: pd.DataFrame, proposer: str, overrides: dict[str, Any]
) -> pd.DataFrame:
    """One row of figures for each clip."""
    module = importlib.import_module(CANDIDATES[proposer].module)
    config = load_config(overrides).model_dump(mode="json")
    sections = [config[name] for name in ("working", *CANDIDATES[proposer].sections)]
    working, *settings = settings_for(module.propose, sections)
    truths = pd.read_csv(folder / "boxes.csv").groupby("clip")
    rows: list[dict[str, float]] = []
    for clip in clips.to_dict("records"):
        source = Source(str((folder / clip["video"]).resolve()), layout=clip.get("layout"))
        footage = inspect(source, working)
        if not rows:
            module.propose(footage, working, *settings)  # compiles and loads, untimed
        began = time.process_time()
        regions = module.propose(footage, working, *settings)
        seconds = time.process_time() - began
        ious = clip_ious(regions, truths.get_group(clip["clip"]))
        rows.append(
            {
                "IoU of the best candidate": ious.max(),
                "share of clips where that is 0.5 or more": ious.max() >= 0.5,
                "IoU of the candidate with the highest prior": ious[regions.prior.argmax()],
                "candidates a clip": len(regions),
                "CPU seconds a clip": seconds,
            }
        )
    return pd.DataFrame(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure candidate regions against true boxes.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--proposer", default="objectness", choices=CANDIDATES)
    parser.add_argument("--split", choices=["train", "test", "all"], default="test")
    parser.add_argument("--every", type=int, default=1, help="use every n-th clip")
    parser.add_argument("--set", type=yaml.safe_load, default={}, help="such as '{motion: false}'")
    parser.add_argument("--preset", help="such as shapovalova2012")
    arguments = parser.parse_args()
    preset = arguments.preset and WORKFLOW_ROOT / f"presets/{arguments.preset}.yaml"
    settings = yaml.safe_load(preset.read_text()) if preset else {}
    settings[arguments.proposer] = settings.get(arguments.proposer, {}) | arguments.set
    clips = pd.read_csv(arguments.folder / "clips.csv")
    if arguments.split != "all":
        clips = clips[clips["split"] == arguments.split]
    figures = measure(arguments.folder, clips[:: arguments.every], arguments.proposer, settings)
    print(f"Means over {len(figures)} clips")
    print(figures.mean().round(3).to_string())


if __name__ == "__main__":
    main()
