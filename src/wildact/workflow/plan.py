"""The tasks that the rules imply, and which of them are out of date.

A file is up to date when it carries its task's key. That holds whatever the time stamps say, and
whichever working folder made it.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from wildact.core.errors import WildactError
from wildact.storage.artifact import stored_key
from wildact.workflow.fingerprint import Tracked, fingerprint

_STAMPED = (".parquet", ".wildact")


@dataclass(frozen=True, eq=False)
class Stage:
    """A rule as it was written. `patterns` match its `outputs`, and give the wildcards.

    Each of `inputs`, `params` and `resources` is a value, or a function of the wildcards.
    """

    name: str
    script: Path
    outputs: list[str]
    patterns: list[re.Pattern[str]]
    log: str
    inputs: Mapping[str, Any]
    params: Mapping[str, Any]
    resources: Mapping[str, Any]


@dataclass(eq=False)
class Task:
    """A stage with its wildcards filled in. `needs` are the tasks that make its inputs."""

    stage: Stage
    wildcards: SimpleNamespace
    needs: list[Task] = field(default_factory=list)

    @cached_property
    def outputs(self) -> list[str]:
        return [self.path(pattern) for pattern in self.stage.outputs]

    @cached_property
    def inputs(self) -> dict[str, str | list[str]]:
        return {name: self._paths(given) for name, given in self.stage.inputs.items()}

    @property
    def input_files(self) -> list[str]:
        return [p for one in self.inputs.values() for p in ([one] if isinstance(one, str) else one)]

    @cached_property
    def params(self) -> dict[str, Any]:
        return {name: self._value(given) for name, given in self.stage.params.items()}

    @cached_property
    def resources(self) -> dict[str, int]:
        return {name: self._value(given) for name, given in self.stage.resources.items()}

    @cached_property
    def key(self) -> str:
        """Changes with the code, the params or anything upstream, and not with any path."""
        parts = [fingerprint(self.stage.script), self.params, [need.key for need in self.needs]]
        text = json.dumps(parts, sort_keys=True, default=Tracked.identify)
        return hashlib.sha256(text.encode()).hexdigest()[:32]

    def path(self, pattern: object) -> str:
        return str(pattern).format_map(vars(self.wildcards))

    def _value(self, given: Any) -> Any:
        return given(self.wildcards) if callable(given) else given

    def _paths(self, given: Any) -> str | list[str]:
        found = self._value(given)
        return list(map(self.path, found)) if isinstance(found, list) else self.path(found)


class Plan:
    """`forced` has names of stages and files that are redone, with all that follows from them."""

    def __init__(self, stages: Sequence[Stage], forced: Collection[str] = ()) -> None:
        self.stages = stages
        self._forced = set(forced)
        self._patterns = [(pattern, stage) for stage in stages for pattern in stage.patterns]
        self._tasks: dict[str, Task] = {}
        self._is_forced: dict[Task, bool] = {}
        self._is_current: dict[Task, bool] = {}

    def makes(self, path: str) -> bool:
        return any(pattern.match(path) for pattern, _ in self._patterns)

    def task(self, path: str) -> Task:
        """The first stage that matches makes it, but as in Snakemake, none that would read it."""
        if path in self._tasks:
            return self._tasks[path]
        for pattern, stage in self._patterns:
            if found := pattern.match(path):
                task = Task(stage, SimpleNamespace(**found.groupdict()))
                if path not in (inputs := task.input_files):
                    task.needs = list(map(self.task, inputs))
                    self._tasks.update(dict.fromkeys(task.outputs, task))
                    return task
        raise WildactError(f"no rule makes {path}")

    def is_outdated(self, task: Task) -> bool:
        return self.is_forced(task) or not self.is_current(task)

    def is_forced(self, task: Task) -> bool:
        if self._forced and task not in self._is_forced:
            named = not self._forced.isdisjoint([task.stage.name, *task.outputs])
            self._is_forced[task] = named or any(map(self.is_forced, task.needs))
        return self._is_forced.get(task, False)

    def is_current(self, task: Task) -> bool:
        if task not in self._is_current:
            self._is_current[task] = all(
                stored_key(path) == task.key if path.endswith(_STAMPED) else os.path.exists(path)  # noqa: PTH110
                for path in task.outputs
            )
        return self._is_current[task]


def upstream(goals: Iterable[Task], wanted: Callable[[Task], bool] = bool) -> list[Task]:
    """The wanted tasks that `goals` lead to through wanted tasks, each after its needs."""
    seen: set[Task] = set()
    ordered: list[Task] = []

    def visit(task: Task) -> None:
        if task not in seen:
            seen.add(task)
            if wanted(task):
                for need in task.needs:
                    visit(need)
                ordered.append(task)

    for goal in goals:
        visit(goal)
    return ordered
