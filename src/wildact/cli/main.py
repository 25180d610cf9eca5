"""The command line. Each command imports its own work, so that `--help` is instant."""

import atexit
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from wildact import __version__
from wildact.cli.machine import Machine
from wildact.cli.terminal import plain
from wildact.core.clip import Layout
from wildact.core.errors import WildactError
from wildact.core.installation import DEFAULT_PROFILE, ONE_THREAD, SNAKEFILE, WORKFLOW_ROOT

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

LayoutOption = Annotated[Layout | None, typer.Option(help="How two views are packed in one file.")]
CoresOption = Annotated[int | None, typer.Option(min=1, help="Cores to use.", show_default="all")]
AnnotationsOption = Annotated[
    list[Path] | None,
    typer.Option(help="Bouts in long recordings: a BORIS, ELAN or other file, or a folder."),
]
ProfileOption = Annotated[
    str | None,
    typer.Option(help="A Snakemake profile, such as profiles/slurm."),
]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"wildact {__version__}")
        raise typer.Exit


@app.callback()
def _wildact(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Learn actions from labelled clips or annotated recordings, and find them in new video."""


@app.command()
def train(
    dataset: Annotated[Path, typer.Argument(help="A folder of videos, or a sheet.")],
    out: Annotated[Path, typer.Option(help="The results folder.")] = Path("results"),
    annotations: AnnotationsOption = None,
    experiment: Annotated[
        list[str] | None,
        typer.Option(
            help="Repeat it to compare several; the first gives the model.",
            show_default="recommended",
        ),
    ] = None,
    layout: LayoutOption = None,
    boxes: Annotated[Path | None, typer.Option(help="True boxes, to score the evidence.")] = None,
    configfile: Annotated[Path | None, typer.Option(help="Settings that differ, in YAML.")] = None,
    cores: CoresOption = None,
    profile: ProfileOption = None,
) -> None:
    """Train on labelled clips or annotated recordings, and write a model and a report."""
    from wildact.cli.train import train

    chosen = {"dataset": dataset, "results": out, "layout": layout, "boxes": boxes}
    options: dict[str, object] = {name: str(value) for name, value in chosen.items() if value}
    if annotations:
        options["annotations"] = _texts(annotations)
    train(options, experiment or [], configfile, _machine(cores, profile))


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(help="A model.wildact file.")],
    videos: Annotated[list[Path], typer.Argument(help="Videos, folders or sheets.")],
    out: Annotated[Path, typer.Option(help="Where the tables go.")] = Path("labelled"),
    draw: Annotated[
        bool, typer.Option("--draw", help="Write each video with its evidence.")
    ] = False,
    timeline: Annotated[
        bool, typer.Option("--timeline", help="Search recordings with a model trained on clips.")
    ] = False,
    annotations: AnnotationsOption = None,
    summary_seconds: Annotated[
        float, typer.Option(min=1, help="The length of the bins in summary_by_time.")
    ] = 60,
    layout: LayoutOption = None,
    network: Annotated[
        list[Path] | None, typer.Option(help="A folder with a copy of one of the model's networks.")
    ] = None,
    cores: CoresOption = None,
    profile: ProfileOption = None,
) -> None:
    """Label new clips, or find the bouts in new recordings. Given labels, it scores itself."""
    from wildact.cli.predict import predict

    options = {
        "model": str(model),
        "dataset": _texts(videos),
        "annotations": _texts(annotations),
        "network_copies": _texts(network),
        "timeline": timeline,
        "summary_seconds": summary_seconds,
        "layout": layout,
    }
    predict(options, out, draw, _machine(cores, profile))


@app.command()
def compare(
    first: Annotated[Path, typer.Argument(help="Bouts that count as the truth.")],
    second: Annotated[
        Path | None, typer.Argument(help="Other bouts. Without, the first's raters are compared.")
    ] = None,
    out: Annotated[Path, typer.Option(help="Where the tables go.")] = Path("agreement"),
    fps: Annotated[float | None, typer.Option(help="The rate, for a table of frames.")] = None,
) -> None:
    """Score two sets of bouts against each other: people's, or a model's."""
    from wildact.cli.compare import compare

    compare([first, second] if second else [first], out, fps)


@app.command()
def run() -> None:
    """Run the workflow with Snakemake's own arguments, in any folder."""
    arguments = [_shipped(argument) for argument in sys.argv[2:]]
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(SNAKEFILE)]
    # Snakemake would prefer a `profiles/default` that lies in the working folder.
    command += ["--workflow-profile", str(DEFAULT_PROFILE)]
    os.execv(sys.executable, [*command, *arguments])


def _texts(paths: list[Path] | None) -> list[str]:
    return list(map(str, paths or []))


def _shipped(argument: str) -> str:
    """`presets/...` and `profiles/...` mean the package's own, unless this folder has them."""
    option, equals, path = argument.rpartition("=")
    shipped = path.startswith(("presets/", "profiles/")) and (WORKFLOW_ROOT / path).exists()
    if shipped and not Path(path).exists():
        return f"{option}{equals}{WORKFLOW_ROOT / path}"
    return argument


def _machine(cores: int | None, profile: str | None) -> Machine:
    """The run has another working folder, so a profile's path must hold there."""
    if profile and (path := Path(_shipped(profile))).exists():
        profile = str(path.absolute())
    return Machine(cores, profile)


def _find_a_cache() -> None:
    """Snakemake cannot start without one, and a container may have no home to write in."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
    if not os.access(cache, os.W_OK):
        os.environ["XDG_CACHE_HOME"] = tempfile.mkdtemp(prefix="wildact-")
        atexit.register(shutil.rmtree, os.environ["XDG_CACHE_HOME"], ignore_errors=True)


def main() -> None:
    _find_a_cache()
    if sys.argv[1:2] == ["run"]:
        # Its arguments are all Snakemake's, `--help` and `--` too.
        run()
    os.environ.update(ONE_THREAD)
    try:
        app()
    except (WildactError, OSError) as error:
        sys.exit(plain(f"error: {error}"))
    except MemoryError:
        sys.exit("error: there is too little memory. With more, the same command resumes")
