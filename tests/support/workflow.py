"""Small data sets, and running the product on them as a user does."""

import csv
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import pyarrow.parquet as pq
import yaml
from snakemake.api import SnakemakeApi
from snakemake.settings.types import ConfigSettings, ResourceSettings
from support.videos import texture, write_video

from wildact.workflow.plan import Plan, upstream

ROOT = Path(__file__).parents[2]
WILDACT = [sys.executable, "-m", "wildact"]
SMALL = {"working": {"pixels": 128 * 96}, "encodings": {"fisher": {"size": 4}}}
DIRECTIONS = {"across": (1, 0), "down": (0, 1), "up": (0, -1)}


def moving_block(label, seed, size=(128, 96), frames=12):
    """A block that moves over a background in its class's direction. Any size shows the same."""

    background, block = texture(256, 192, seed), texture(64, 64, seed + 500) // 2 + 120
    pictures = []
    for share in np.linspace(-1, 1, frames):
        x, y = (np.array([96, 64]) + 44 * share * np.array(DIRECTIONS[label])).astype(int)
        picture = background.copy()
        picture[y : y + 64, x : x + 64] = block
        pictures.append(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))
    return pictures


def make_clips(folder, labels=("across", "down"), train=3, test=1):
    """Write the videos, and return a sheet's rows for them."""
    rows = []
    folder.mkdir(parents=True, exist_ok=True)
    for label in labels:
        for number in range(train + test):
            clip = f"{label}{number}"
            write_video(folder / f"{clip}.mp4", moving_block(label, seed=len(rows)))
            split = "train" if number < train else "test"
            rows.append({"clip": clip, "video": f"{clip}.mp4", "label": label, "split": split})
    return rows


def write_sheet(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_config(path, **settings):
    path.write_text(yaml.safe_dump(SMALL | settings))
    return path


def call(*command, cwd, check=True, **options):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, capture_output=True, text=True, **options
    )
    done.output = done.stdout + done.stderr
    assert not check or done.returncode == 0, done.output
    return done


def wildact(*arguments, cwd, **options):
    return call(*WILDACT, *arguments, cwd=cwd, **options)


def snakemake(*arguments, cwd, cores=1, root=ROOT, check=True, **settings):
    config = write_config(cwd / "settings.yaml", **{"results": "out"} | settings)
    command = [sys.executable, "-m", "snakemake", *arguments, "--snakefile", root / "Snakefile"]
    return call(*command, "--cores", cores, "--configfile", config, cwd=cwd, check=check)


class Planned:
    """The rules as Snakemake reads them, and the tasks of a whole run. Nothing is carried out."""

    def __init__(self, dataset, results, **settings):
        config = {"dataset": str(dataset), "results": str(results), **settings}
        with SnakemakeApi() as api:
            workflow = api.workflow(
                ResourceSettings(cores=1),
                ConfigSettings(config=config),
                snakefile=ROOT / "Snakefile",
            )._workflow
        self.study = workflow.globals["STUDY"]
        self.plan = Plan(sys.modules["wildact_batching"].read_stages(workflow))

    @property
    def tasks(self):
        """By the path of each one's first file, under the results folder."""
        results = self.study.results
        tasks = upstream([self.plan.task(str(results / "report.html"))])
        return {str(Path(task.outputs[0]).relative_to(results)): task for task in tasks}


def carried_out(results):
    """The first file of each task that any run has done, as often as it was done."""
    lines = (path.read_text().splitlines() for path in results.glob(".wildact/timings/*/*"))
    return Counter(json.loads(line)["output"] for ledger in lines for line in ledger)


def stamps(results):
    """When each result was last written."""
    files = (
        path for path in results.rglob("*") if path.suffix in (".parquet", ".wildact", ".html")
    )
    return {str(f.relative_to(results)): f.stat().st_mtime_ns for f in files if f.is_file()}


def redone(results, before):
    return {path for path, stamp in stamps(results).items() if before.get(path) != stamp}


def rows_of(path):
    return pq.read_table(path).to_pylist()
