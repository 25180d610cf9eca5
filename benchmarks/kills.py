"""Kill the demo run at random moments, resume it, and compare with a run that was left alone.

After each kill every file that exists must equal its twin, and at the end all must exist.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from commands import WILDACT, wildact

# It holds timings.
VARYING = "stages.parquet"


def contents(results: Path) -> dict[Path, bytes]:
    files = [*results.rglob("[!.]*.parquet"), *results.rglob("[!.]*.wildact")]
    return {f.relative_to(results): f.read_bytes() for f in files if f.name != VARYING}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the results")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--kills-a-run", type=int, default=10)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    results = options.work / "results"
    arguments = ["run", "--cores", "all"]

    shutil.rmtree(results, ignore_errors=True)
    undisturbed = wildact(*arguments, cwd=options.work)
    print("undisturbed:", undisturbed)
    expected = contents(results)
    shutil.rmtree(results)

    chance = random.Random(0)
    kills = runs = 0
    while kills < options.kills or results.exists():
        process = subprocess.Popen(
            [*WILDACT, *arguments],
            cwd=options.work,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        mean_wait = undisturbed.cpu / (os.cpu_count() or 1) / options.kills_a_run
        try:
            process.wait(1 + chance.uniform(0, 2 * mean_wait) if kills < options.kills else None)
        except subprocess.TimeoutExpired:
            # In turn the command alone, which leaves its jobs behind, and all its processes.
            (os.kill, os.killpg)[kills % 2](process.pid, signal.SIGKILL)
            process.wait()
            kills += 1
            found = contents(results)
            if differing := [str(path) for path in found if found[path] != expected.get(path)]:
                sys.exit(f"after kill {kills}, these differ: {', '.join(differing)}")
            print(
                f"kill {kills}: all {len(found)} of {len(expected)} files so far are equal",
                flush=True,
            )
        else:
            if process.returncode or contents(results) != expected:
                sys.exit(f"the run after kill {kills} failed, or gave other results")
            runs += 1
            shutil.rmtree(results)
    print(f"{kills} kills over {runs} runs: every run ended with the same bytes in every file")


if __name__ == "__main__":
    main()
