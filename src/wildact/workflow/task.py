"""The unit of work: one rule's script, run once, on known inputs."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from wildact.workflow.fingerprint import fingerprint


@dataclass(eq=False)
class Task:
    """`outputs` are paths under the results folder; the first is the one that others read.

    `inputs` holds other tasks, at any depth of dicts and lists, and `args` plain JSON values.
    `modules` are those that the script loads by name. Tasks of one rule and `kind` can share a job.
    """

    rule: str
    outputs: list[str]
    inputs: dict[str, Any] = field(default_factory=dict)
    args: dict[str, Any] = field(default_factory=dict)
    modules: tuple[str, ...] = ()
    kind: str = "all"
    seconds: float = 1
    memory_mb: float = 500

    @cached_property
    def key(self) -> str:
        """Changes with the code, the arguments or anything upstream, and with nothing else."""
        recipe = [fingerprint(self.rule, self.modules), self.args, self.inputs]
        text = json.dumps(recipe, sort_keys=True, default=lambda task: task.key)
        return hashlib.sha256(text.encode()).hexdigest()[:32]

    @cached_property
    def needs(self) -> list["Task"]:
        return list(dict.fromkeys(_leaves(self.inputs)))

    def order(self) -> dict[str, Any]:
        """What the script is told, as JSON."""
        return {
            "outputs": self.outputs,
            "key": self.key,
            "inputs": _replace(self.inputs, lambda task: task.outputs[0]),
            "args": self.args,
            "seconds": self.seconds,
        }


def upstream(goals: list[Task], wanted: Callable[[Task], bool]) -> list[Task]:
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


def _leaves(tree: Any) -> Iterator[Task]:
    if isinstance(tree, Task):
        yield tree
    else:
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from _leaves(branch)


def _replace(tree: Any, change: Callable[[Task], str]) -> Any:
    if isinstance(tree, Task):
        return change(tree)
    if isinstance(tree, dict):
        return {name: _replace(branch, change) for name, branch in tree.items()}
    return [_replace(branch, change) for branch in tree]
