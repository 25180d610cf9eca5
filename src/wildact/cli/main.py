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
    """Learn actions from clips labelled only by class, and show where the evidence is."""


@app.command()
def train(
    dataset: Annotated[Path, typer.Argument(help="A folder of class folders, or a sheet.")],
    out: Annotated[Path, typer.Option(help="The results folder.")] = Path("results"),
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
    """Train on labelled clips, and write a model and a report."""
    from wildact.cli.train import train

    chosen = {"dataset": dataset, "results": out, "layout": layout, "boxes": boxes}
    options = {name: str(value) for name, value in chosen.items() if value is not None}
    train(options, experiment or [], configfile, _machine(cores, profile))


@app.command()
def predict(
    model: Annotated[Path, typer.Argument(help="A model.wildact file.")],
    videos: Annotated[list[Path], typer.Argument(help="Videos, folders or sheets.")],
    out: Annotated[Path, typer.Option(help="Where the tables go.")] = Path("labelled"),
    draw: Annotated[
        bool, typer.Option("--draw", help="Write each video with its evidence.")
    ] = False,
    layout: LayoutOption = None,
    network: Annotated[
        list[Path] | None, typer.Option(help="A folder with a copy of one of the model's networks.")
    ] = None,
    cores: CoresOption = None,
    profile: ProfileOption = None,
) -> None:
    """Label new clips with a trained model."""
    from wildact.cli.predict import predict

    options = {"model": str(model), "dataset": list(map(str, videos)), "layout": layout}
    copies = [str(folder) for folder in network or []]
    predict(options | {"network_copies": copies}, out, draw, _machine(cores, profile))


@app.command()
def run() -> None:
    """Run the workflow with Snakemake's own arguments, in any folder."""
    arguments = [_shipped(argument) for argument in sys.argv[2:]]
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(SNAKEFILE)]
    # Snakemake would prefer a `profiles/default` that lies in the working folder.
    command += ["--workflow-profile", str(DEFAULT_PROFILE)]
    os.execv(sys.executable, [*command, *arguments])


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
