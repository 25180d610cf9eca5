"""One run of the workflow: what the rules ask about their jobs."""

import os
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from wildact.core.errors import WildactError
from wildact.settings.config import load_config
from wildact.workflow.folder import remove_partial_files
from wildact.workflow.outdated import set_aside_outdated
from wildact.workflow.plan import Plan
from wildact.workflow.schedule import Job, Schedule, stored_job
from wildact.workflow.study import Study
from wildact.workflow.task import Task

# A job should outlast its start: seconds of imports locally, minutes in a cluster's queue.
_SHORTEST_LOCAL_JOB = 4
_SHORTEST_CLUSTER_JOB = 180
_CLUSTER_SLOTS = 100


@dataclass(frozen=True)
class Request:
    """What the command line asks for. `cores` is None on a cluster."""

    targets: Collection[str]
    forced: Collection[str]
    force_all: bool
    cores: int | None


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Snakemake would bury the message in a traceback."""
    try:
        yield
    except WildactError as error:
        sys.exit(f"error: {error}")


class Run:
    """`prefix` is the results folder as targets spell it."""

    # For `wildact train`, which runs Snakemake in its own process and shows the progress.
    latest: ClassVar["Run | None"] = None

    def __init__(self, overrides: Mapping[str, Any], plans: bool) -> None:
        """Only the main process `plans`. A cluster node finds its job's orders on disk."""
        with one_line_errors():
            self.config = load_config(overrides)
            if set(self.config.results) & set("{}"):
                raise WildactError("Snakemake cannot take braces in the path of `results`")
            results = Path(self.config.results).expanduser()
            self.prefix = results if results.is_absolute() else Path(os.path.relpath(results))
            self.results = results.absolute()
            self._plan = Plan(Study(self.config)) if plans else None
        self.schedule: Schedule | None = None
        self._wants_everything = False
        Run.latest = self

    def everything(self, request: Request) -> list[Path]:
        """The report and the models, and whatever else is out of date."""
        with one_line_errors():
            self._wants_everything = True
            pending = self._scheduled(request).add(self.plan.everything())
        return [self.prefix / path for path in dict.fromkeys(["report.html", *pending])]

    def job(self, product: str, request: Request) -> Job:
        if self._plan is None:
            return stored_job(self.results, product)
        with one_line_errors():
            schedule = self._scheduled(request)
            return schedule.jobs.get(product) or schedule.job_of(self.plan.task_of(product))

    @cached_property
    def plan(self) -> Plan:
        assert self._plan is not None
        return self._plan

    def start(self) -> list[str]:
        """Tidy up before the first job, and return what the user should know."""
        remove_partial_files(self.results)
        if not self._wants_everything:
            return self.plan.study.dataset.notes
        return [*self.plan.study.notes, *set_aside_outdated(self.plan)]

    def _scheduled(self, request: Request) -> Schedule:
        if self.schedule is None:
            named_clips = {"/".join(self._path(t).split("/")[:2]) for t in request.targets}
            forced = {*request.forced, *map(self._path, request.forced)}

            def is_forced(task: Task) -> bool:
                return request.force_all or not forced.isdisjoint([task.rule, *task.outputs])

            def is_named(task: Task) -> bool:
                top, *rest = task.outputs[0].split("/")
                in_named_clip = top == "clips" and f"clips/{rest[0]}" in named_clips
                return in_named_clip and task.rule != "encode_clip"

            shortest = _SHORTEST_LOCAL_JOB if request.cores else _SHORTEST_CLUSTER_JOB
            slots = request.cores or _CLUSTER_SLOTS
            self.schedule = Schedule(self.results, shortest, slots, is_forced, is_named)
        return self.schedule

    def _path(self, target: str) -> str:
        return os.path.relpath(target, self.results)
