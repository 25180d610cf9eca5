"""Cuts the tasks that are out of date into batches, because imports cost more than a short clip."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from wildact.storage.atomic import write_text
from wildact.workflow.fingerprint import Tracked
from wildact.workflow.folder import JOBS, note_progress
from wildact.workflow.plan import Plan, Stage, Task, upstream

# A batch should outlast its start: seconds of imports locally, minutes in a cluster's queue.
_SHORTEST_LOCAL_MS, _SHORTEST_CLUSTER_MS, _LONGEST_MS = 4_000, 180_000, 1_800_000
_CLUSTER_SLOTS = 100
# Tasks of one stage are of one kind if they differ only in these wildcards.
_ALIKE = {"clip", "chunk", "fold"}
# The rule of a batch that has tasks of more than one stage.
SEVERAL_STAGES = "several_stages"

# Tasks that may share a batch: those of one stage and kind, or of one phase.
type Family = tuple[Stage | int, str]


@dataclass(frozen=True)
class Batch:
    """One job. Its `receipt` is under the results folder."""

    name: str
    tasks: list[Task]

    @property
    def receipt(self) -> str:
        stage, *others = {task.stage.name for task in self.tasks}
        return f"{JOBS}/{SEVERAL_STAGES if others else stage}/{self.name}.done"

    @property
    def memory_mb(self) -> int:
        return max(task.resources["mem_mb"] for task in self.tasks)

    @property
    def minutes(self) -> int:
        """Cluster nodes can be several times slower than the machine that was measured."""
        return 10 + math.ceil(5 * _cost(self.tasks) / 60_000)


class Batches:
    """`cores` is None on a cluster. Without a run's `token`, nothing is written.

    With `fuse`, one job takes a chunk through all the stages that it can, so that they share its
    decoded frames and its flow. Local work that is too little for several jobs becomes one.
    """

    def __init__(
        self, plan: Plan, results: Path, cores: int | None, token: str | None, fuse: bool = False
    ) -> None:
        self._plan, self._results, self._token, self._fuse = plan, results, token, fuse
        self._local = cores is not None
        self._shortest = _SHORTEST_LOCAL_MS if cores else _SHORTEST_CLUSTER_MS
        self._slots = cores or _CLUSTER_SLOTS
        self.of_task: dict[Task, Batch] = {}
        self.by_name: dict[str, Batch] = {}

    def add(self, goals: Iterable[Task]) -> None:
        """Batch what it takes to bring `goals` up to date."""
        pending = upstream(goals, lambda t: t not in self.of_task and self._plan.is_outdated(t))
        for tasks in self._cut(pending):
            kind, *others = set(map(_kind, tasks))
            batch = Batch(f"{'all' if others or not kind else kind}-{len(self.by_name) + 1}", tasks)
            self.by_name[batch.name] = batch
            self.of_task.update(dict.fromkeys(tasks, batch))
            if self._token:
                orders = {"token": self._token, "tasks": list(map(self._order, tasks))}
                write_text(
                    self._results / JOBS / f"{batch.name}.json", json.dumps(orders, default=_value)
                )
        if pending and self._token:
            note_progress(self._results, self._token, _cost(self.of_task))

    def making(self, tasks: Iterable[Task]) -> list[Batch]:
        """The batches that hold any of these tasks."""
        names = {self.of_task[task].name: None for task in tasks if task in self.of_task}
        return [self.by_name[name] for name in names]

    def before(self, batch: Batch) -> list[Batch]:
        needs = (need for task in batch.tasks for need in task.needs)
        return [other for other in self.making(needs) if other is not batch]

    def _cut(self, pending: list[Task]) -> Iterator[list[Task]]:
        if self._fuse and self._local and 0 < _cost(pending) < self._shortest:
            yield pending
            return
        phases = _phases(pending) if self._fuse else {}
        families = defaultdict(list)
        for task in pending:
            families[_family(task, phases)].append(task)

        @cache
        def depth(family: Family) -> int:
            needs = (need for task in families[family] for need in task.needs if need in waiting)
            before = {_family(need, phases) for need in needs} - {family}
            return 1 + max(map(depth, before), default=0)

        # A stage's kinds share their batches where none of them waits for another.
        waiting = set(pending)
        joined: dict[tuple, list[Task]] = defaultdict(list)
        for family, tasks in families.items():
            apart = family[1] if _cost(tasks) >= self._shortest else depth(family)
            joined[family[0], apart] += tasks
        for tasks in joined.values():
            pieces = defaultdict(list)
            for task in tasks:
                pieces[_place(task) if task in phases else task].append(task)
            yield from self._split(list(pieces.values()))

    def _split(self, pieces: list[list[Task]]) -> Iterable[list[Task]]:
        """Runs of equal cost: enough to keep every slot busy, none too short to pay for itself."""
        total = sum(map(_cost, pieces))
        # Several runs for each slot even out wrong estimates, where there is work enough.
        rounds = min(max(total // (4 * self._shortest * self._slots), 1), 4)
        count = max(rounds * self._slots, math.ceil(total / _LONGEST_MS))
        count = max(1, min(count, total // self._shortest))
        runs: dict[int, list[Task]] = defaultdict(list)
        done = 0
        for piece in pieces:
            runs[int(count * (done + _cost(piece) / 2) / total)] += piece
            done += _cost(piece)
        return runs.values()

    def _order(self, task: Task) -> dict[str, Any]:
        """What a job is told. Paths are under the results folder."""
        inside = len(str(self._results / "x")) - 1
        tracked = [param for param in task.params.values() if isinstance(param, Tracked)]
        return {
            "stage": ": ".join(filter(None, [task.stage.name, _kind(task)])),
            "script": str(task.stage.script),
            "key": task.key,
            "log": task.path(task.stage.log)[inside:],
            "outputs": [path[inside:] for path in task.outputs],
            "inputs": {
                name: paths[inside:] if isinstance(paths, str) else [p[inside:] for p in paths]
                for name, paths in task.inputs.items()
            },
            "needs": {need.outputs[0][inside:]: need.key for need in task.needs},
            "params": task.params,
            "files": {path: known for param in tracked for path, known in param.files.items()},
            "expected_ms": _cost([task]),
        }


def _place(task: Task) -> tuple[str | None, str]:
    return getattr(task.wildcards, "clip", None), getattr(task.wildcards, "chunk", "")


def _phases(pending: list[Task]) -> dict[Task, int]:
    """For each task of a clip, how often the way to it leaves a clip or a chunk."""
    phases: dict[Task, int] = {}
    for task in pending:
        place = _place(task)
        before = (need for need in task.needs if need in phases)
        phases[task] = max(
            (phases[need] + (place[0] is None or _place(need) != place) for need in before),
            default=0,
        )
    return {task: phase for task, phase in phases.items() if _place(task)[0] is not None}


def _family(task: Task, phases: Mapping[Task, int]) -> Family:
    return (phases[task], "") if task in phases else (task.stage, _kind(task))


def _kind(task: Task) -> str:
    values = [value for name, value in vars(task.wildcards).items() if name not in _ALIKE]
    return ".".join(value.strip("._").replace("/", ".") for value in values if value)


def _cost(tasks: Iterable[Task]) -> int:
    return sum(task.resources["cpu_ms"] for task in tasks)


def _value(param: Tracked) -> Any:
    return param.value
