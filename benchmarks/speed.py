"""Time the whole commands, and print CPU time and peak memory for each stage and interface.

DATA holds jhmdb/ and stereo_actions/, each with its clips.csv. Run it on an idle machine.
"""

import argparse
import os
import shutil
from pathlib import Path

from commands import Cost, configfile, rows_of, wildact, write_sheet
from synthetic import write_long_clip, write_tiny_clips
from yardstick import measure_yardstick

from wildact.core.clip import Source
from wildact.video.glance import glance
from wildact.workflow.timings import stage_costs

IDT_YARDSTICKS = 8.0
DESCRIBING = ("inspect_clip", "describe_video", "propose_regions", "take_thumbnails")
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
    cost = train(work, "split", rows)
    overhead = cost.cpu - print_stages(work / "split")
    print(f"scheduling, start-up and imports: {overhead / len(rows):.3f} CPU s a clip")
    sample = measure_yardstick([Path(row["video"]) for row in rows[::20]])
    frames = sum(glance(Source(row["video"])).frames for row in rows)
    yardsticks = cost.cpu / (sample.seconds * frames / sample.frames)
    print(f"{yardsticks:.2f} yardsticks: {IDT_YARDSTICKS / yardsticks:.1f} times as fast as iDT")

    new = shutil.copy(rows[0]["video"], work / "new.mp4")
    write_sheet(work / "split.csv", [*rows, {"clip": "new", "video": new}])
    print("adding one unlabelled clip:", wildact("train", "split.csv", "--out", "split", cwd=work))
    print("a run with nothing to do:", wildact("train", "split.csv", "--out", "split", cwd=work))
    for count in (1, 50):
        videos = [row["video"] for row in rows[:count]]
        print(f"predict, {count}:", predict(work, *videos))


def cross_validated(data: Path, work: Path) -> None:
    """Takes over the descriptors of `whole_run`, which are the same, and adds what they cost."""
    shutil.rmtree(work / "no-split", ignore_errors=True)
    shutil.copytree(work / "split/clips", work / "no-split/clips", copy_function=os.link)
    costs = stage_costs(work / "split")
    described = sum(costs[stage][1] for stage in costs if stage.startswith(DESCRIBING))
    rows = [row | {"split": None} for row in rows_of(data / "jhmdb/clips.csv")]
    sheet = write_sheet(work / "no-split.csv", rows)
    command = ["train", sheet.name, "--out", "no-split"]
    rest = wildact(*command, cwd=work)
    print_stages(work / "no-split")
    print(f"train, cross-validated: {described:.1f} CPU s to describe, then {rest}")
    rows[0]["label"] = rows[-1]["label"]
    write_sheet(sheet, rows)
    print("correcting one label:", wildact(*command, cwd=work))


def cores(data: Path, work: Path) -> None:
    rows = rows_of(data / "jhmdb/clips.csv", every=5)
    one, two = (train(work, f"cores-{count}", rows, "--cores", count) for count in (1, 2))
    print(f"two cores are {one.wall / two.wall:.2f} times as fast as one")


def variants(data: Path, work: Path) -> None:
    rows = rows_of(data / "stereo_actions/clips.csv", every=8)
    one = train(work, "one-variant", rows, "--experiment", "motion3d_pca")
    seven = train(work, "variants", rows, *(f"--experiment={name}" for name in VARIANTS))
    print_stages(work / "variants")
    print(f"all seven variants cost {seven.cpu / one.cpu:.2f} times motion3d_pca")


def long_clips(data: Path, work: Path) -> None:
    """Needs the model of `whole_run`."""
    costs = []
    for minutes in (1, 10):
        write_long_clip(work / "long.mp4", 60 * minutes)
        costs.append(predict(work, "long.mp4"))
        print(f"predict, {minutes} min of rendered 1080p at 30 fps: {costs[-1]}", flush=True)
    print(f"ten times the length takes {costs[1].cpu / costs[0].cpu:.1f} times the CPU time")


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
    for part in (whole_run, cross_validated, cores, variants, long_clips, many_clips, planning)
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
