"""Kill the demo run at random moments, resume it, and compare with a run that was left alone.

The moments are drawn over the run's progress. After each kill every file that exists must
equal its twin, and at the end all must exist.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from commands import WILDACT, wildact

# It holds timings.
VARYING = "stages.parquet"
ARGUMENTS = ["run", "--cores", "all"]


def files(results: Path) -> list[Path]:
    found = [*results.rglob("[!.]*.parquet"), *results.rglob("[!.]*.wildact")]
    return [path for path in found if path.name != VARYING]


def contents(results: Path) -> dict[Path, bytes]:
    return {path.relative_to(results): path.read_bytes() for path in files(results)}


def kill_at(count: int, work: Path, delay: float, with_jobs: bool) -> None:
    """`delay` seconds after `count` files exist. Killed alone, the command leaves jobs behind."""
    process = subprocess.Popen(
        [*WILDACT, *ARGUMENTS], cwd=work, stderr=subprocess.DEVNULL, start_new_session=True
    )
    while len(files(work / "results")) < count and process.poll() is None:
        time.sleep(0.3)
    time.sleep(delay)
    if process.poll() is not None:
        sys.exit(f"the run ended by itself, with status {process.returncode}")
    (os.killpg if with_jobs else os.kill)(process.pid, signal.SIGKILL)
    process.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the results")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    results = options.work / "results"

    shutil.rmtree(results, ignore_errors=True)
    print("undisturbed:", wildact(*ARGUMENTS, cwd=options.work), flush=True)
    expected = contents(results)
    shutil.rmtree(results)

    chance = random.Random(options.seed)
    for kill, count in enumerate(sorted(chance.sample(range(len(expected)), options.kills)), 1):
        kill_at(count, options.work, chance.uniform(0, 2), with_jobs=kill % 2 == 0)
        found = contents(results)
        if differing := [str(path) for path in found if found[path] != expected.get(path)]:
            sys.exit(f"after kill {kill}, these differ: {', '.join(differing)}")
        print(
            f"kill {kill}: the {len(found)} of {len(expected)} files so far are equal", flush=True
        )
    wildact(*ARGUMENTS, cwd=options.work)
    if contents(results) != expected:
        sys.exit("the finished run differs")
    print(f"after {options.kills} kills, the run ended with the same bytes in every file")


if __name__ == "__main__":
    main()
