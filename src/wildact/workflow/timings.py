"""What the jobs record about each task."""

import json
import resource
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wildact.workflow.folder import TIMINGS


class Ledger:
    """The records of one batch of a run. With the defaults it reads all, from the oldest on."""

    def __init__(self, results: Path, token: str = "*", batch: str = "*") -> None:
        self._folder, self._name = results / TIMINGS, f"{token}/{batch}.jsonl"
        self._bytes_read: Counter[Path] = Counter()
        self.finished: dict[str, dict[str, Any]] = {}
        self.update()

    def update(self) -> None:
        for path in sorted(self._folder.glob(self._name)):
            with path.open("rb") as file:
                file.seek(self._bytes_read[path])
                # The last piece is empty, or a line that is still being written.
                for line in file.read().split(b"\n")[:-1]:
                    self._bytes_read[path] += len(line) + 1
                    record = json.loads(line)
                    self.finished[record["output"]] = record

    @contextmanager
    def timing(self, task: dict[str, Any]) -> Iterator[None]:
        started = time.process_time()
        yield
        record = {
            "stage": task["stage"],
            "output": task["outputs"][0],
            "needs": list(task["needs"]),
            "expected_ms": task["expected_ms"],
            "seconds": time.process_time() - started,
            "memory_mb": _peak_mb(),
        }
        (path := self._folder / self._name).parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            print(json.dumps(record), file=file)


def _peak_mb() -> float:
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    # On Linux, `ru_maxrss` would start from the size of the process that planned the run.
    return int(Path("/proc/self/status").read_bytes().partition(b"VmHWM:")[2].split()[0]) / 2**10


def stage_costs(results: Path, ends: Iterable[str] = ()) -> dict[str, tuple[int, float, float]]:
    """For each stage its tasks, CPU seconds and peak MB, from the latest making of each file.

    With `ends`, only those files count, and all that they were made from.
    """
    latest = Ledger(results).finished
    counted, unread = set(), list(ends) or list(latest)
    costs: dict[str, tuple[int, float, float]] = {}
    while unread:
        if (output := unread.pop()) in latest and output not in counted:
            counted.add(output)
            record = latest[output]
            unread += record.get("needs", [])
            count, seconds, memory = costs.get(record["stage"], (0, 0.0, 0.0))
            memory = max(memory, record["memory_mb"])
            costs[record["stage"]] = (count + 1, seconds + record["seconds"], memory)
    return dict(sorted(costs.items()))
