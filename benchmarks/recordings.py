"""Measure the finding of bouts: its scores, disk and retraining, and one very long recording.

SET holds recordings.csv and bouts.csv. Run it on an idle machine.
"""

import argparse
import csv
import os
import shutil
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from commands import WILDACT, configfile, wildact, write_sheet
from speed import print_stages

from wildact.cli.scores import score_in_words
from wildact.demo import arena
from wildact.storage.artifact import read_artifact, read_header
from wildact.video.writing import join_videos, write_video
from wildact.workflow.timings import Ledger

LOOP_SIZE, LOOP_FPS = (64, 48), 5


def annotated(data: Path, work: Path, seeds: list[int], cores: int | None) -> None:
    results = work / "annotated"
    shutil.rmtree(results, ignore_errors=True)
    command = [
        "train",
        data / "recordings.csv",
        "--out",
        results,
        *["--cores", cores] * bool(cores),
    ]
    command.append("--annotations")
    print("train:", wildact(*command, data / "bouts.csv", cwd=work))
    print_stages(results)
    made = results / "experiments/recommended"
    print(score_in_words(read_artifact(made / "metrics.parquet")[0], "held-out clip"))
    hours = sum(b - a for *_, a, b in read_header(made / "bouts.parquet").info["recordings"]) / 3600
    size = sum(path.stat().st_size for path in results.rglob("*") if path.is_file())
    print(f"{size / 1e9 / hours:.2f} GB an hour")
    shutil.copy(made / "bouts.parquet", work / "bouts.parquet")

    with (data / "bouts.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for row, other in zip(rows[::10], rows[1::10], strict=False):
        row["label"] = other["label"]
    corrected = write_sheet(work / "corrected.csv", rows)
    print("after changing every tenth bout:", wildact(*command, corrected, cwd=work), flush=True)
    for seed in seeds:
        wildact(*command, data / "bouts.csv", "--configfile", configfile(work, seed=seed), cwd=work)
        print(
            f"seed {seed}:",
            score_in_words(read_artifact(made / "metrics.parquet")[0], "held-out clip"),
        )


def loop_model(work: Path) -> None:
    """Trained at the loop's own tiny size, so that the time is that of all but the tracks."""
    rows = []
    for seed in range(3):
        bouts = arena.script(60, seed)
        frames = list(arena.film(bouts, 60, seed))[:: arena.FPS // LOOP_FPS]
        small = (cv2.resize(frame, LOOP_SIZE, interpolation=cv2.INTER_AREA) for frame in frames)
        times = np.arange(len(frames)) / LOOP_FPS
        write_video(work / f"minutes/{seed}.mp4", small, LOOP_FPS, times=times)
        rows += [{"clip": seed} | bout._asdict() for bout in bouts]
    sheet, settings = write_sheet(work / "minutes.csv", rows), {"pixels": np.prod(LOOP_SIZE).item()}
    options = ["--annotations", sheet, "--configfile", configfile(work, working=settings)]
    wildact("train", "minutes", "--out", "loop", *options, cwd=work)


def looped(work: Path, hours: float) -> list[str]:
    """The command that searches a rendered minute, repeated."""
    parts = ((work / "minutes/0.mp4", 60.0 * n) for n in range(round(60 * hours)))
    join_videos(work / "looped.mp4", parts)
    shutil.rmtree(work / "found", ignore_errors=True)
    return ["predict", "loop/model.wildact", "looped.mp4", "--out", "found"]


def long_recording(work: Path, lengths: list[float]) -> None:
    loop_model(work)
    for hours in lengths:
        cost = wildact(*looped(work, hours), cwd=work)
        bouts = read_artifact(work / "found/bouts.parquet")[0].num_rows
        print(
            f"{hours:g} h: {cost}; {cost.cpu / hours:.1f} CPU s an hour, "
            f"{cost.cpu / cost.wall:.2f} cores busy, {bouts / hours:.0f} bouts an hour"
        )
        print_stages(work / "found/.wildact/work")

    command, results = looped(work, lengths[0]), work / "found/.wildact/work"
    process = subprocess.Popen(
        [*WILDACT, *command], cwd=work, stderr=subprocess.DEVNULL, start_new_session=True
    )
    while sum("descriptors" in path for path in Ledger(results).finished) < 30 * lengths[0]:
        time.sleep(0.1)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    before = Ledger(results).finished
    wildact(*command, cwd=work)
    ledgers = results.glob(".wildact/timings/*/*")
    done = Counter(path.parent.name for path in ledgers for _ in path.read_text().splitlines())
    again = done.total() - len(Ledger(results).finished)
    print(f"killed after {len(before)} of {done.total()} tasks; {again} finished ones were redone")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the results")
    parser.add_argument("--set", type=Path)
    parser.add_argument(
        "--hours", type=float, nargs="+", help="of the looped recording, such as 1 24"
    )
    parser.add_argument("--seeds", type=int, nargs="+", default=[], help="to score besides 0")
    parser.add_argument("--cores", type=int)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    if options.set:
        annotated(options.set.resolve(), options.work.resolve(), options.seeds, options.cores)
    if options.hours:
        long_recording(options.work.resolve(), options.hours)


if __name__ == "__main__":
    main()
