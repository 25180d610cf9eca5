"""Where Snakemake meets the planner.

The rules are written for one clip, and that is how `--dag` and `--summary` see them. Just before a
run, the planner reads them, and batches.smk replaces each by a namesake that runs batches.
"""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from snakemake.exceptions import InputFunctionException, WildcardError
from snakemake.io import ancient, strip_wildcard_constraints
from snakemake.logging import logger

from wildact.core.errors import WildactError
from wildact.core.installation import WORKFLOW_ROOT
from wildact.workflow.batches import SEVERAL_STAGES
from wildact.workflow.folder import owed
from wildact.workflow.job import job_command
from wildact.workflow.plan import Plan, Stage, upstream
from wildact.workflow.run import Run
from wildact.workflow.study import Study

_VIEWS = ("summary", "printdag", "printd3dag", "printrulegraph", "printfilegraph", "delete_output")


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Snakemake would bury the message in a traceback."""
    try:
        yield
    except WildactError as error:
        sys.exit(f"error: {error}")


def run_in_batches(workflow: Any, study: Study, results: Path) -> None:
    """The command line is known only after the Snakefile is read, so this waits for the command."""

    def before(name: str, prepare: Callable[..., Any]) -> None:
        def command(*arguments: Any, **options: Any) -> Any:
            with prepare(workflow, study, results, options):
                return getattr(type(workflow), name)(workflow, *arguments, **options)

        setattr(workflow, name, command)

    before("execute", _batched)
    for name in _VIEWS:
        before(name, _viewed)


@contextmanager
def _viewed(workflow: Any, study: Study, results: Path, options: dict) -> Iterator[None]:
    """Keys alone say what is out of date, so time stamps are set aside and those files forced."""
    with one_line_errors():
        plan = _plan(workflow, results)
        tasks = upstream(map(plan.task, _goals(workflow, plan)))
        outdated = [task.outputs[0] for task in tasks if plan.is_outdated(task)]
    for inputs in (workflow.get_rule(stage.name).input for stage in plan.stages):
        inputs[:] = map(ancient, inputs)
    workflow.dag_settings.forcerun = {*workflow.dag_settings.forcerun, *outdated}
    yield


@contextmanager
def _batched(workflow: Any, study: Study, results: Path, options: dict) -> Iterator[None]:
    executor = options["executor_plugin"].common_settings
    with one_line_errors():
        plan = _plan(workflow, results)
        # A cluster node finds its orders on disk, and must not plan again.
        writes = workflow.is_main_process and not executor.dryrun_exec
        cores = (workflow.global_resources["_cores"].value or 1) if executor.local_exec else None
        run = Run(study, plan, results, cores, writes, fuse=not _names_stages(workflow))
        if workflow.is_main_process:
            for note in run.start(_goals(workflow, plan)):
                logger.warning(note)
        in_conda = "conda" in map(str, workflow.deployment_settings.deployment_method)
        on_cluster = workflow.remote_exec or not executor.local_exec
        latency = workflow.execution_settings.latency_wait if on_cluster else None
        command = job_command(study.results, in_conda, latency)
    _replace_rules(workflow, run, command)
    if executor.local_exec:
        # The limit is meant for a cluster's queue, and its timer holds up the exit for a second.
        workflow.scheduling_settings.max_jobs_per_timespan = None
    yield
    if writes:
        # Its receipts differ from run to run, which Snakemake would take for changed input.
        for path in (p for job in workflow.dag.jobs if job.name == "collect" for p in job.output):
            workflow.persistence.cleanup_metadata(path)
        for note in run.finish():
            logger.warning(note)


def _names_stages(workflow: Any) -> bool:
    """Whether an option singles a stage out, which then needs jobs of its own."""
    asked, resources = workflow.dag_settings, workflow.resource_settings
    own = resources.overwrite_resources or resources.overwrite_threads
    return bool(asked.until or asked.omit_from or own or workflow.group_settings.overwrite_groups)


def _plan(workflow: Any, results: Path) -> Plan:
    asked = workflow.dag_settings
    forced = {*asked.forcerun, *(asked.targets if asked.forcetargets else ())}
    stages = read_stages(workflow)
    names = {stage.name for stage in stages}
    # A stage that is a target by its name stands for its files.
    files = {s.name: s.outputs for s in stages if not workflow.get_rule(s.name).has_wildcards()}
    asked.targets = {file for target in asked.targets for file in files.get(target, [target])}
    forced = names if asked.forceall else {n if n in names else _spelled(n) for n in forced}
    return Plan(stages, [*forced, *(str(results / name) for name in owed(results))])


def read_stages(workflow: Any) -> list[Stage]:
    return [_stage(rule) for rule in workflow.rules if _is_stage(rule)]


def _is_stage(rule: Any) -> bool:
    return bool(rule.script) and _script(rule).parent == WORKFLOW_ROOT / "workflow_scripts"


def _script(rule: Any) -> Path:
    return Path(rule.basedir.get_path_or_uri(secret_free=True), rule.script).resolve()


def _stage(rule: Any) -> Stage:
    written = rule.ruleinfo
    return Stage(
        rule.name,
        _script(rule),
        [strip_wildcard_constraints(str(output)) for output in rule.output],
        [output.regex() for output in rule.output],
        strip_wildcard_constraints(str(rule.log[0])),
        written.input.kwpaths if written.input else {},
        written.params[1] if written.params else {},
        written.resources[1],
    )


def _goals(workflow: Any, plan: Plan) -> list[str]:
    """The stages' files that the targets need, also by way of a user's own rules."""
    asked = workflow.dag_settings
    others = [rule for rule in workflow.rules if not _is_stage(rule)]
    goals: dict[str, None] = {}
    seen: set[str] = set()

    def visit(target: str, rules: list[Any]) -> None:
        if target in seen:
            return
        seen.add(target)
        if plan.makes(target):
            goals[target] = None
            return
        for rule in rules:
            # What cannot be foreseen, as behind a checkpoint, is planned when Snakemake asks.
            with suppress(InputFunctionException, WildcardError):
                if rule.name == target or rule.is_producer(target):
                    wildcards = {} if rule.name == target else rule.get_wildcards(target)
                    rest = [other for other in rules if other is not rule]
                    for path in rule.expand_input(wildcards)[0]:
                        visit(str(path), rest)

    for target in sorted({*(asked.targets or [workflow.default_target]), *asked.forcerun}):
        visit(target if workflow.is_rule(target) else _spelled(target), others)
    return list(goals)


def _spelled(path: str) -> str:
    return path if Path(path).is_absolute() else os.path.relpath(path)


def _replace_rules(workflow: Any, run: Run, command: str) -> None:
    stages = {stage.name: workflow.get_rule(stage.name) for stage in run.plan.stages}
    patterns = (pattern.pattern for stage in run.plan.stages for pattern in stage.patterns)
    unnamed = (re.sub(r"\(\?P<\w+>", "(?:", pattern).removesuffix("$") for pattern in patterns)
    workflow.globals["WILDACT"] = SimpleNamespace(
        run=run,
        rules=stages | {SEVERAL_STAGES: next(iter(stages.values()))},
        command=command,
        files="|".join(unnamed),
        receipts=one_line_errors()(run.receipts_for),
    )
    # An input written as `rules.describe_video.output` is now made by `collect`.
    for rule in workflow.rules:
        rule.dependencies = {f: name for f, name in rule.dependencies.items() if name not in stages}
    workflow.modifier.allow_rule_overwrite = True
    workflow.include(str(WORKFLOW_ROOT / "rules/batches.smk"))
    # A batch exists only if it has work to do.
    workflow.dag_settings.forcerun = {*workflow.dag_settings.forcerun, *stages, SEVERAL_STAGES}
