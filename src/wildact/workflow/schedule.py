"""Cuts the tasks that are out of date into jobs.

An artifact is up to date when it carries its task's key. That holds whatever the time stamps say,
and whichever working folder made it. Tasks share a job because imports cost more than a short clip.
"""

import json
import math
import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from wildact.core.errors import WildactError
from wildact.storage.artifact import read_header
from wildact.workflow.folder import JOBS, RUN_TOKEN, write_if_changed
from wildact.workflow.task import Task, upstream

# These write the files that users ask for by name, so Snakemake must see them as outputs.
UNBATCHED = {
    "render_demo",
    "pack_model",
    "predict_labels",
    "score_predictions",
    "list_rejected",
    "build_report",
}
LONGEST_JOB_SECONDS = 1800
STAMPED = (".parquet", ".wildact")


@dataclass(frozen=True)
class Job:
    """Paths are under the results folder. `waits_for` is empty for a job with nothing to do."""

    rule: str
    orders: str
    waits_for: list[str]
    memory_mb: int
    minutes: int


class Schedule:
    def __init__(
        self,
        results: Path,
        shortest_job_seconds: float,
        slots: int,
        forced: Callable[[Task], bool],
        named: Callable[[Task], bool],
    ) -> None:
        """`forced` tasks are redone regardless, and `named` ones get a job of their own."""
        self._results = results
        self._shortest = shortest_job_seconds
        self._slots = slots
        self._forced = forced
        self._named = named
        self._outdated: dict[Task, bool] = {}
        self._products: dict[Task, str] = {}
        self._batch_numbers: Counter[str] = Counter()
        self.jobs: dict[str, Job] = {}
        self.expected_seconds = 0.0
        self.token = f"{time.time_ns():020d}"

    def is_outdated(self, task: Task) -> bool:
        if task not in self._outdated:
            self._outdated[task] = self._forced(task) or not all(
                self._is_current(path, task.key) for path in task.outputs
            )
        return self._outdated[task]

    def add(self, goals: list[Task]) -> list[str]:
        """Plan the jobs that bring `goals` up to date, and return the files that those make."""
        pending = upstream(goals, lambda t: t not in self._products and self.is_outdated(t))
        batches = list(self._batches(pending))
        for product, tasks in batches:
            self._products.update(dict.fromkeys(tasks, product))
        for product, tasks in batches:
            needs = (need for task in tasks for need in task.needs)
            # Snakemake sees that the token is new, and so runs a job whose old output is there.
            self._write(product, tasks, [RUN_TOKEN, *self._products_of(needs)])
            self.expected_seconds += sum(task.seconds for task in tasks)
        if pending:
            write_if_changed(self._results / RUN_TOKEN, self.token)
            self._backdate([product for product, _ in batches])
        return self._products_of(iter(goals))

    def job_of(self, task: Task) -> Job:
        """The job that makes a task's own file."""
        self.add([task])
        product = task.outputs[0]
        if product not in self.jobs:
            batch = [self._products[task]] if task in self._products else []
            self._write(product, [task], batch)
        return self.jobs[product]

    def _backdate(self, products: list[str]) -> None:
        """An outdated file with a time stamp from the future would look current to Snakemake."""
        started = (self._results / RUN_TOKEN).stat().st_mtime
        for path in (self._results / product for product in products):
            if path.exists() and path.stat().st_mtime >= started:
                os.utime(path, (started - 2, started - 2))

    def _products_of(self, tasks: Iterator[Task]) -> list[str]:
        return list(dict.fromkeys(self._products[t] for t in tasks if t in self._products))

    def _is_current(self, path: str, key: str) -> bool:
        if not path.endswith(STAMPED):
            return (self._results / path).exists()
        return stored_key(self._results / path) == key

    def _batches(self, pending: list[Task]) -> Iterator[tuple[str, list[Task]]]:
        families = defaultdict(list)
        for task in pending:
            if task.rule in UNBATCHED or self._named(task):
                yield task.outputs[0], [task]
            else:
                families[task.rule, task.kind].append(task)
        for (rule, kind), tasks in families.items():
            for batch in self._split(tasks):
                self._batch_numbers[rule] += 1
                receipt = f"{JOBS}/{rule}/{kind}-{self._batch_numbers[rule]}.done"
                (self._results / receipt).unlink(missing_ok=True)
                yield receipt, batch

    def _split(self, tasks: list[Task]) -> list[list[Task]]:
        """Runs of equal cost: enough to keep every slot busy, none too short to pay for itself."""
        total = sum(task.seconds for task in tasks)
        count = max(4 * self._slots, math.ceil(total / LONGEST_JOB_SECONDS))
        count = max(1, min(count, int(total / self._shortest)))
        batches = defaultdict(list)
        done = 0.0
        for task in tasks:
            batches[int(count * (done + task.seconds / 2) / total)].append(task)
            done += task.seconds
        return list(batches.values())

    def _write(self, product: str, tasks: list[Task], waits_for: list[str]) -> None:
        first = tasks[0]
        job = Job(
            first.rule,
            orders_path(product),
            waits_for,
            memory_mb=math.ceil(max(task.memory_mb for task in tasks)),
            # Cluster nodes can be several times slower than the machine that was measured.
            minutes=10 + math.ceil(5 * sum(task.seconds for task in tasks) / 60),
        )
        content = {
            "rule": first.rule,
            "stage": first.rule if first.kind == "all" else f"{first.rule}: {first.kind}",
            "memory_mb": job.memory_mb,
            "minutes": job.minutes,
            "tasks": [task.order() for task in tasks],
        }
        write_if_changed(self._results / job.orders, json.dumps(content))
        self.jobs[product] = job


def stored_key(path: Path) -> str | None:
    try:
        return read_header(path).key
    except (OSError, ValueError, WildactError):
        return None


def orders_path(product: str) -> str:
    if product.startswith(JOBS):
        return product.removesuffix(".done") + ".json"
    return f"{JOBS}/named/{product.replace('/', '.')}.json"


def stored_job(results: Path, product: str) -> Job:
    """A job as the planning process left it, for a cluster node, which must not plan again."""
    orders = orders_path(product)
    content = json.loads((results / orders).read_text(encoding="utf-8"))
    return Job(content["rule"], orders, [], content["memory_mb"], content["minutes"])
