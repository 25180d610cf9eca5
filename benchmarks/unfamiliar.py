"""How well `probability` and `unfamiliar` know what a model does not know."""

import argparse
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from accuracy import score_line
from commands import configfile, rows_of, wildact, write_sheet
from sklearn.metrics import roc_auc_score

SECONDS = 1.5


def describe(name: str, rows: list[dict]) -> None:
    flagged, sure = np.mean([(row["unfamiliar"], row["probability"] > 0.5) for row in rows], axis=0)
    print(f"{name}: {len(rows)} clips, {flagged:.0%} flagged, {sure:.0%} above 0.5", flush=True)


def other_footage(data: Path, work: Path) -> None:
    sheet = data / "ucf_sports/clips.csv"
    wildact("train", sheet, "--out", "ucf_sports", cwd=work)
    videos = {
        name: sorted((data / name / "videos").glob("*.mp4")) for name in ("mice", "animals", "room")
    } | {"own": [row["video"] for row in rows_of(sheet) if row["split"] == "test"]}
    rows = [{"video": v, "end": SECONDS, "set": name} for name, own in videos.items() for v in own]
    starts = write_sheet(work / "starts.csv", rows)
    wildact("predict", "ucf_sports/model.wildact", starts, "--out", "starts", cwd=work)
    found = pq.read_table(work / "starts/predictions.parquet").to_pylist()
    for name in videos:
        describe(name, [row for row in found if row["set"] == name])
    describe("all other footage", [row for row in found if row["set"] != "own"])


def trained_on(rows: list[dict], work: Path) -> Path:
    """All runs share a folder, so that each clip is described once."""
    settings = configfile(work, dataset=write_sheet(work / "jhmdb.csv", rows), results="jhmdb")
    metrics = Path("jhmdb/experiments/recommended/metrics.parquet")
    wildact("run", metrics, "--cores", "all", "--configfile", settings, cwd=work)
    return work / metrics


def few_labels(data: Path, work: Path, seed: int) -> None:
    rows, training = rows_of(data / "jhmdb/clips.csv"), defaultdict(list)
    for row in (row for row in rows if row["split"] == "train"):
        training[row["label"]].append(row)
    few = [row for own in training.values() for row in random.Random(seed).sample(own, 3)]
    metrics = trained_on(few + [row for row in rows if row["split"] == "test"], work)
    print(f"three clips a class, draw {seed}: {score_line(metrics)}", flush=True)


def other_classes(data: Path, work: Path) -> None:
    rows = rows_of(data / "jhmdb/clips.csv")
    known = sorted({row["label"] for row in rows})[::2]
    new = [r | {"label": None} for r in rows if r["label"] not in known and r["split"] == "test"]
    metrics = trained_on([row for row in rows if row["label"] in known] + new, work)
    found = pq.read_table(metrics.with_name("predictions.parquet")).to_pylist()
    describe("trained classes", [row for row in found if row["label"]])
    describe("other classes", [row for row in found if not row["label"]])
    area = roc_auc_score([bool(row["label"]) for row in found], [r["probability"] for r in found])
    print(f"`probability` tells them apart with an area under the ROC curve of {area:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the results")
    parser.add_argument("parts", nargs="+", choices=["footage", "few", "classes"])
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    data, work = options.data.resolve(), options.work.resolve()
    if "footage" in options.parts:
        other_footage(data, work)
    for seed in range(3 * ("few" in options.parts)):
        few_labels(data, work, seed)
    if "classes" in options.parts:
        other_classes(data, work)


if __name__ == "__main__":
    main()
