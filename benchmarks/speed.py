"""Time the whole commands, and print CPU time and peak memory for each stage and interface.

DATA holds jhmdb/, stereo_actions/ and room/. Run it on an idle machine.
"""

import argparse
import shutil
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from commands import Cost, configfile, rows_of, wildact, write_sheet
from synthetic import write_long_clip, write_tiny_clips
from yardstick import beside

from wildact import read_features
from wildact.core.clip import Source
from wildact.video.glance import glance
from wildact.workflow.timings import stage_costs

LONG_CLIPS = [(60, 1080, "libx264"), (360, 1080, "libx264"), (60, 2160, "libx265")]
VARIANTS = ["hof", "motion3d"] + [
    f"motion3d_{name}" for name in ("uncalibrated", "unnormalised", "roll", "pitch", "pca")
]


def train(work: Path, name: str, rows: list[dict], *options: object) -> Cost:
    """From nothing to the report."""
    shutil.rmtree(work / name, ignore_errors=True)
    sheet = write_sheet(work / f"{name}.csv", rows)
    cost = wildact("train", sheet.name, "--out", name, *options, cwd=work)
    print(f"train, {name}, {len(rows)} clips: {cost}", flush=True)
    return cost


def predict(work: Path, *videos: str) -> Cost:
    """With the model of `whole_run`, and nothing to resume."""
    shutil.rmtree(work / "labelled", ignore_errors=True)
    return wildact("predict", "split/model.wildact", *videos, cwd=work)


def in_yardsticks(command: Callable[[], Cost], videos: list[str]) -> Cost:
    cost, each = beside(command, videos)
    yardsticks = cost.cpu / each / sum(glance(Source(video)).frames for video in videos)
    print(f"{yardsticks:.2f} yardsticks, at {1 / each:.0f} frames a CPU second", flush=True)
    return cost


def train_in_yardsticks(work: Path, name: str, rows: list[dict], *options: object) -> Cost:
    return in_yardsticks(partial(train, work, name, rows, *options), [row["video"] for row in rows])


def print_stages(results: Path) -> float:
    """Returns the CPU seconds spent within tasks."""
    costs = stage_costs(results)
    for stage, (tasks, seconds, memory) in sorted(costs.items()):
        print(f"  {stage:<52} {tasks:>6} tasks {seconds:>8.1f} CPU s {memory:>6.0f} MB")
    size = sum(path.stat().st_size for path in results.rglob("*") if path.is_file())
    print(f"  on disk: {size / 1e6:.0f} MB", flush=True)
    return sum(seconds for _, seconds, _ in costs.values())


def whole_run(data: Path, work: Path) -> None:
    rows = rows_of(data / "jhmdb/clips.csv")
    boxes = ["--boxes", data / "jhmdb/boxes.csv"]
    cost = train_in_yardsticks(work, "split", rows, *boxes)
    overhead = cost.cpu - print_stages(work / "split")
    print(f"scheduling, start-up and imports: {overhead / len(rows):.3f} CPU s a clip")

    new = shutil.copy(rows[0]["video"], work / "new.mp4")
    write_sheet(work / "split.csv", [*rows, {"clip": "new", "video": new}])
    for case in ("adding one unlabelled clip:", "a run with nothing to do:"):
        print(case, wildact("train", "split.csv", "--out", "split", *boxes, cwd=work))
    for count in (1, 50):
        videos = [row["video"] for row in rows[:count]]
        print(f"predict, {count}:", predict(work, *videos))


def cross_validated(data: Path, work: Path) -> None:
    rows = [row | {"split": None} for row in rows_of(data / "jhmdb/clips.csv")]
    train(work, "no-split", rows)
    print_stages(work / "no-split")


def cores(data: Path, work: Path) -> None:
    """Compare its time with that of `whole_run`."""
    train(work, "one-core", rows_of(data / "jhmdb/clips.csv"), "--cores", 1)


def interfaces(data: Path, work: Path) -> None:
    """One job through each. Needs the model of `whole_run`."""
    videos = [row["video"] for row in rows_of(data / "ucf_sports/clips.csv", every=4)]
    print(f"predict, {len(videos)} of ucf_sports:", predict(work, *videos))
    shutil.rmtree(work / "by-run", ignore_errors=True)
    settings = configfile(work, model="split/model.wildact", dataset=videos, results="by-run")
    print("the same by run:", wildact("run", "--cores", "all", "--configfile", settings, cwd=work))
    paths = list(work.glob("split/clips/*/descriptors/tracks.parquet"))
    began = time.process_time()
    count = sum(len(read_features(path)) for path in paths)
    print(f"read_features: {count / (time.process_time() - began):,.0f} tracks a CPU second")


def pretrained(data: Path, work: Path, precision: str) -> None:
    """On a third of the set, where starting counts for more."""
    rows, both = rows_of(data / "jhmdb/clips.csv", every=3), {"precision": precision}
    options = ["--configfile", configfile(work, network=both, people=both)]
    train_in_yardsticks(work, precision, rows, *options, "--experiment", "pretrained")
    print_stages(work / precision)


def float32(data: Path, work: Path) -> None:
    pretrained(data, work, "float32")


def bfloat16(data: Path, work: Path) -> None:
    """Two CPU hours on a processor that lacks it."""
    pretrained(data, work, "bfloat16")


def stereo(data: Path, work: Path) -> None:
    rows = rows_of(data / "stereo_actions/clips.csv")
    seconds = sum((seen := glance(Source(row["video"]))).frames / seen.rate for row in rows)
    cost = train(work, "stereo", rows, "--boxes", data / "stereo_actions/boxes.csv")
    print_stages(work / "stereo")
    print(f"{cost.cpu / seconds:.2f} CPU hours an hour")


def search(data: Path, work: Path) -> None:
    """Needs the model that recordings.py leaves in the same folder."""
    videos = sorted(map(str, data.glob("room/videos/*.mp4")))
    shutil.rmtree(work / "searched", ignore_errors=True)
    words = "predict", "annotated/model.wildact", *videos, "--out", "searched"
    print("predict, room:", in_yardsticks(partial(wildact, *words, cwd=work), videos))


def variants(data: Path, work: Path) -> None:
    rows = rows_of(data / "stereo_actions/clips.csv", every=8)
    one = train(work, "one-variant", rows, "--experiment", "motion3d_pca")
    seven = train(work, "variants", rows, *(f"--experiment={name}" for name in VARIANTS))
    print_stages(work / "variants")
    print(f"all seven variants cost {seven.cpu / one.cpu:.2f} times motion3d_pca")


def long_clips(data: Path, work: Path) -> None:
    """Needs the model of `whole_run`."""
    for seconds, height, codec in LONG_CLIPS:
        write_long_clip(work / "long.mp4", seconds, height, codec)
        cost = predict(work, "long.mp4")
        print(f"predict, {seconds} s of rendered {height}p at 30 fps, {codec}: {cost}")
        print(f"  {cost.cpu / seconds:.2f} CPU hours an hour")
        print_stages(work / "labelled/.wildact/work")


def many_clips(data: Path, work: Path) -> None:
    """At the clips' own tiny size, so that the time is that of the workflow and the learning."""
    rows = write_tiny_clips(work / "tiny", 10_000)
    settings = ["--configfile", configfile(work, working={"pixels": 64 * 48}).name]
    costs = [train(work, f"tiny-{count}", rows[:count], *settings) for count in (1000, 10_000)]
    print_stages(work / "tiny-10000")
    print(f"ten times the clips take {costs[1].cpu / costs[0].cpu:.1f} times the CPU time")


def planning(data: Path, work: Path) -> None:
    """A dry run on a fresh folder, which must open every video."""
    write_sheet(work / "unplanned.csv", write_tiny_clips(work / "tiny", 10_000))
    chosen = ["--config", "dataset=unplanned.csv", "results=unplanned", "run=recommended"]
    print("planning 10,000 clips:", wildact("run", "-n", *chosen, cwd=work))


PARTS = {
    part.__name__: part
    for part in (
        *(whole_run, cross_validated, cores, interfaces, float32, bfloat16, stereo, search),
        *(variants, long_clips, many_clips, planning),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the results")
    parser.add_argument("--only", nargs="+", choices=list(PARTS), default=list(PARTS))
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for name in options.only:
        PARTS[name](options.data.resolve(), options.work.resolve())


if __name__ == "__main__":
    main()
