"""Whether the evidence is on the clip that carries the label, when two play side by side.

A model learns five of JHMDB's classes. Each of its test clips is joined to one of another known
class, or to a distractor of an unknown one, and takes each side in turn. Chance is 50%.
"""

import argparse
import random
from pathlib import Path

import av
import numpy as np
import pandas as pd
from commands import rows_of, wildact, write_sheet

from wildact.video.writing import write_video

CLASSES, TRAINING_CLIPS, PAIRS = 5, 15, 25


def side_by_side(left: dict, right: dict, folder: Path) -> dict:
    with av.open(left["video"]) as first, av.open(right["video"]) as second:
        pairs = zip(first.decode(video=0), second.decode(video=0), strict=False)
        frames = [np.hstack([f.to_ndarray(format="rgb24") for f in pair]) for pair in pairs]
    clip = f"{left['clip']}-{right['clip']}"
    write_video(folder / f"{clip}.mp4", frames, 30)
    about = {"on_left": left["label"], "on_right": right["label"], "seam": frames[0].shape[1] // 2}
    return {"clip": clip, "video": folder / f"{clip}.mp4"} | about


def score(found: Path, known: list[str]) -> None:
    """Only videos whose label is that of one of their halves count."""
    rows = pd.read_parquet(found / "predictions.parquet").set_index("clip")
    boxes = pd.read_parquet(found / "evidence.parquet")
    middles = (boxes.x + boxes.width / 2).groupby(boxes["clip"]).mean().reindex(rows.index)
    seams = rows.seam.astype(int)
    left, right = rows.predicted == rows.on_left, rows.predicted == rows.on_right
    hits = (left & (middles < seams) | right & (middles > seams))[left | right]
    distracted = ~(rows.on_left.isin(known) & rows.on_right.isin(known))[left | right]
    for name, own in (("all", hits), ("beside a distractor", hits[distracted])):
        print(f"{name}: {own.sum()} of {len(own)}, {own.mean():.0%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of jhmdb")
    parser.add_argument("work", type=Path, help="a folder for the results")
    parser.add_argument("--experiment", default="recommended")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    (work := options.work.resolve()).mkdir(parents=True, exist_ok=True)
    chance, rows = random.Random(options.seed), rows_of(options.folder.resolve() / "clips.csv")
    known = chance.sample(sorted({row["label"] for row in rows}), CLASSES)

    def clips(split: str, labels: list[str]) -> list[dict]:
        return [row for row in rows if row["split"] == split and row["label"] in labels]

    training = [r for name in known for r in chance.sample(clips("train", [name]), TRAINING_CLIPS)]
    sheet = write_sheet(work / "training.csv", training + clips("test", known)[::10])
    wildact("train", sheet, "--out", "run", "--experiment", options.experiment, cwd=work)

    joined = {}
    for actor in chance.sample(clips("test", known), PAIRS):
        unknown = [row["label"] for row in rows if row["label"] not in known]
        for labels in ([name for name in known if name != actor["label"]], unknown):
            other = chance.choice(clips("test", labels))
            for row in (side_by_side(actor, other, work), side_by_side(other, actor, work)):
                joined[row["clip"]] = row
    sheet = write_sheet(work / "pairs.csv", joined.values())
    wildact("predict", "run/model.wildact", sheet, "--out", "found", cwd=work)
    score(work / "found", known)


if __name__ == "__main__":
    main()
