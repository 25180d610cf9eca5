"""Runs Snakemake in this process, with one progress bar in place of its log.

In this process, so that killing the command frees the results folder and ends its jobs.
"""

import json
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from typing import NoReturn, TextIO

import psutil
import snakemake.cli
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from wildact.cli.machine import Machine
from wildact.core.errors import WildactError
from wildact.core.installation import DEFAULT_PROFILE, SNAKEFILE
from wildact.storage.atomic import write_text
from wildact.workflow.folder import PRIVATE, claim, read_progress
from wildact.workflow.study import Study
from wildact.workflow.timings import Ledger

LOG = "logs/snakemake.log"
_REFRESH_SECONDS = 1.0


def run_quietly(study: Study, machine: Machine, targets: Sequence[str] = ()) -> None:
    """`targets` are under the results folder."""
    results, configfile = study.results, study.results / PRIVATE / "config.json"
    study.catalogue.save()
    write_text(configfile, json.dumps(study.settings | {"results": "."}))
    arguments = [
        *targets,
        *("--snakefile", SNAKEFILE, "--workflow-profile", DEFAULT_PROFILE),
        *("--configfile", configfile, *machine.arguments),
    ]
    (results / LOG).parent.mkdir(exist_ok=True)
    try:
        with (
            _output_to(results / LOG) as terminal,
            _progress_bar(terminal, results),
            chdir(results),
        ):
            snakemake.cli.main(list(map(str, arguments)))
    except SystemExit as ending:
        if ending.code:
            raise WildactError(_cause(ending.code, results / LOG)) from None


@contextmanager
def _output_to(log: Path) -> Iterator[TextIO]:
    """Send all that this process and its jobs print to `log`, and yield the real terminal."""
    originals = {stream: os.dup(stream.fileno()) for stream in (sys.stdout, sys.stderr)}
    with log.open("w") as file, os.fdopen(os.dup(sys.stderr.fileno()), "w") as terminal:
        for stream in originals:
            os.dup2(file.fileno(), stream.fileno())
        try:
            yield terminal
        finally:
            for stream, original in originals.items():
                # The log may be on the disk that has just filled.
                with suppress(OSError):
                    stream.flush()
                os.dup2(original, stream.fileno())
                os.close(original)


@contextmanager
def _progress_bar(terminal: TextIO, results: Path) -> Iterator[None]:
    columns = (
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}"),
    )
    bar = Progress(
        *columns,
        console=Console(file=terminal),
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    row = bar.add_task("planning", total=1)
    finished = threading.Event()

    def follow() -> None:
        shares = _shares_done(results)
        while not finished.wait(_REFRESH_SECONDS):
            share, elapsed = next(shares), bar.tasks[0].elapsed or 0
            left = _time_left(elapsed * (1 - share) / share) if share > 0.01 else "starting"
            bar.update(row, completed=share, description=left, refresh=True)

    def interrupt(*_: object) -> NoReturn:
        for job in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                job.kill()
        bar.stop()
        print("Stopped. The same command resumes from here.", file=terminal, flush=True)
        # Snakemake's own shutdown would wait for jobs, and report them as failed.
        os._exit(128 + signal.SIGINT)

    follower = threading.Thread(target=follow, daemon=True)
    previous = signal.signal(signal.SIGINT, interrupt)
    with bar:
        follower.start()
        try:
            yield
        except SystemExit as ending:
            finished.set()
            follower.join()
            if not ending.code:
                bar.update(row, completed=1, description="done")
            raise
        finally:
            finished.set()
            signal.signal(signal.SIGINT, previous)


def _shares_done(results: Path) -> Iterator[float]:
    """Each is the share of the expected work that has been done by then."""
    ledger = Ledger(results, claim(results))
    while True:
        ledger.update()
        done = sum(record["expected_ms"] for record in ledger.finished.values())
        yield min(done / max(read_progress(results)[1], 1), 1)


def _time_left(seconds: float) -> str:
    if seconds < 90:
        return f"about {max(5, 5 * round(seconds / 5))} s left"
    return (
        f"about {seconds / 60:.0f} min left"
        if seconds < 5400
        else f"about {seconds / 3600:.1f} h left"
    )


def _cause(exit_code: object, log: Path) -> str:
    """The product's own explanation if there is one, or else the last line of what went wrong."""
    lines = [str(exit_code), *log.read_text(errors="replace").splitlines()]
    for line in lines:
        if line.startswith("error: "):
            return line.removeprefix("error: ")
    if any("MemoryError" in line for line in lines):
        raise MemoryError
    faults = [line.strip() for line in lines if re.search("Error(: |$)|Errno", line)]
    return f"a job failed{': ' + faults[0] if faults else ''}. See {log}; the same command resumes"
