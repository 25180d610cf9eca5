"""The side of a job that its script sees: a list of orders, carried out in one process."""

import json
import os
import resource
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from wildact.core.errors import ClipRejected, WildactError
from wildact.storage.artifact import Artifact
from wildact.storage.without_pandas import spare_pandas
from wildact.workflow.folder import RUN_TOKEN, TIMINGS


@dataclass(frozen=True)
class Order:
    """One task. `inputs` has the shape that the planner gave it, with paths for tasks."""

    outputs: list[Artifact]
    inputs: dict[str, Any]
    args: dict[str, Any]

    @property
    def output(self) -> Artifact:
        return self.outputs[0]


def carry_out(
    run: Callable[[Order], None], rejected_as: pa.Schema | None, results: Path, task: dict[str, Any]
) -> str | None:
    """Run one task. If its clip is at fault, store the reason in its place, and return it."""
    outputs = [Artifact(results / path, task["key"]) for path in task["outputs"]]
    order = Order(outputs, locate(task["inputs"], results), task["args"])
    try:
        run(order)
    except ClipRejected as reason:
        if rejected_as is None:
            raise
        order.output.reject(rejected_as, str(reason))
        return str(reason)
    return None


def run_job(run: Callable[[Order], None], rejected_as: pa.Schema | None = None) -> None:
    """A script's entry point. Its arguments are the results folder and the file of orders."""
    spare_pandas()
    results, orders = map(Path, sys.argv[1:])
    job = json.loads(orders.read_text(encoding="utf-8"))
    token = (results / RUN_TOKEN).read_text(encoding="utf-8")
    threading.Thread(target=_end_with_run, args=(results, token), daemon=True).start()
    ledger = results / TIMINGS / token / f"{job['rule']}.{orders.stem}.jsonl"
    try:
        ledger.parent.mkdir(parents=True, exist_ok=True)
        with ledger.open("w", buffering=1, encoding="utf-8") as lines:
            for task in job["tasks"]:
                started = time.process_time()
                if reason := carry_out(run, rejected_as, results, task):
                    print(f"rejected: {task['outputs'][0]}: {reason}")
                timing = {
                    "stage": job["stage"],
                    "output": task["outputs"][0],
                    "expected": task["seconds"],
                    "seconds": time.process_time() - started,
                    "memory_mb": _peak_memory_mb(),
                }
                print(json.dumps(timing), file=lines)
    except WildactError as error:
        sys.exit(f"error: {error}")


def _end_with_run(results: Path, token: str) -> None:
    """A job that outlives its run must not write among the files of the next one."""
    parent = os.getppid()
    while os.getppid() == parent:
        time.sleep(0.5)
        try:
            if (results / RUN_TOKEN).read_text(encoding="utf-8") != token:
                break
        except OSError:
            continue
    os._exit(1)


def _peak_memory_mb() -> float:
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def locate(tree: Any, results: Path) -> Any:
    if isinstance(tree, str):
        return results / tree
    if isinstance(tree, dict):
        return {name: locate(branch, results) for name, branch in tree.items()}
    return [locate(branch, results) for branch in tree]
