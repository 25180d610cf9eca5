"""A job: one process that carries out a batch's orders, each by its rule's script."""

import json
import os
import runpy
import shlex
import sys
import threading
import time
import traceback
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from wildact.core.errors import ClipRejected, WildactError
from wildact.core.installation import IN_CHECKOUT, ONE_THREAD, PACKAGE_ROOT
from wildact.storage.artifact import Artifact, stored_key
from wildact.storage.atomic import write_text
from wildact.storage.without_pandas import spare_pandas
from wildact.workflow.catalogue import current_signature
from wildact.workflow.folder import JOBS, PRIVATE, read_progress
from wildact.workflow.order import Order
from wildact.workflow.timings import Ledger

# Else glibc hands each picture's memory back to the system, and asks for it anew for the next one.
_REUSED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}


def job_command(results: Path, in_conda: bool, latency: float | None) -> str:
    """The shell words before a batch's name. `latency` is None unless on a cluster."""
    if in_conda and not IN_CHECKOUT:
        raise WildactError("--sdm conda needs a checkout of wildact, for jobs to get the library")
    variables = (
        ONE_THREAD
        | _REUSED_MEMORY
        | ({"PYTHONPATH": str(PACKAGE_ROOT.parent)} if IN_CHECKOUT else {})
    )
    words = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
    if latency is not None:
        # Numba takes no lock on its cache, so nodes with different processors must not share one.
        words.append(f'NUMBA_CACHE_DIR={shlex.quote(str(results / PRIVATE))}/numba/"$(hostname)"')
    python = ["python" if in_conda else sys.executable, "-P", "-m", "wildact.workflow.job"]
    # With `exec`, Snakemake is the job's parent, and the job can tell when it is gone.
    return " ".join(["exec env", *words, shlex.join([*python, str(results), str(latency or 0)])])


def run_batch(results: Path, latency: float, name: str) -> None:
    batch = json.loads((results / JOBS / f"{name}.json").read_bytes())
    threading.Thread(target=_end_with_run, args=(results, batch["token"]), daemon=True).start()
    ledger = Ledger(results, batch["token"], name)
    # A job that is tried again goes on from where it stopped.
    for task in [task for task in batch["tasks"] if task["outputs"][0] not in ledger.finished]:
        if latency:
            _wait_for(results, task["needs"], latency)
        (log := results / task["log"]).unlink(missing_ok=True)
        try:
            with ledger.timing(task):
                if reason := carry_out(_script(task["script"]), results, task):
                    print(f"rejected: {task['outputs'][0]}: {reason}")
        except Exception:
            write_text(log, traceback.format_exc())
            raise


def carry_out(script: dict[str, Any], results: Path, task: dict[str, Any]) -> str | None:
    """Run one task. If its clip is at fault, store the reason in its place, and return it."""
    inputs = {
        name: results / paths if isinstance(paths, str) else [results / path for path in paths]
        for name, paths in task["inputs"].items()
    }
    outputs = [Artifact(results / path, task["key"]) for path in task["outputs"]]
    order = Order(results, SimpleNamespace(**inputs), outputs, SimpleNamespace(**task["params"]))
    try:
        script["run"](order)
    except ClipRejected as reason:
        # Only a verdict on the content that the key stands for may be stored under it.
        for path, planned in task["files"].items():
            if current_signature(path) != planned:
                raise WildactError(
                    f"{path} has changed or cannot be reached. No finished work is lost: bring it "
                    "back, or take it out of the data set, and run again"
                ) from None
        if "REJECTED_AS" not in script:
            raise
        order.output.reject(script["REJECTED_AS"], str(reason))
        return str(reason)
    return None


_script = cache(runpy.run_path)


def _wait_for(results: Path, needs: dict[str, str], seconds: float) -> None:
    """A shared file system may go on showing another node's old file, or none."""
    deadline = time.monotonic() + seconds
    for path, key in needs.items():
        while stored_key(results / path) != key:
            if time.monotonic() > deadline:
                raise WildactError(f"{path} did not reach this node: raise --latency-wait")
            time.sleep(0.5)


def _end_with_run(results: Path, token: str) -> None:
    """A job that outlives its run must not write among the files of the next one."""
    parent = os.getppid()
    while os.getppid() == parent and read_progress(results)[0] <= token:
        time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    spare_pandas()
    try:
        run_batch(Path(sys.argv[1]), float(sys.argv[2]), sys.argv[3])
    except WildactError as error:
        sys.exit(f"error: {error}")
