"""The package as users install it, on the demo set, away from the checkout."""

import csv
import shutil
import site
import sys
import venv
from pathlib import Path

import pytest
from support.videos import scene, write_video
from support.workflow import ROOT, call, redone, rows_of, stamps, write_sheet

import wildact
from wildact.evaluation.metrics import estimates
from wildact.settings.defaults import defaults
from wildact.storage.artifact import read_artifact

pytestmark = pytest.mark.xdist_group("installed")

UNSHIPPED = shutil.ignore_patterns(".*", "__pycache__", "results", "tests", "docs")
TRAIN = "train", "results/demo/two.csv", "--out", "run"


def install(requirement, folder):
    """A new environment with wildact alone, which borrows this one's libraries."""
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = folder / "bin/python"
    pip = [
        python,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--ignore-installed",
    ]
    call(*pip, requirement, cwd=folder)
    home = call(python, "-c", "import wildact; print(wildact.__file__)", cwd=folder).stdout
    assert Path(home.strip()).is_relative_to(folder)
    # Numba knows a source by its content, so what the checkout has compiled holds here too.
    for compiled in (ROOT / "src").rglob("__pycache__/*.nb[ic]"):
        copy = packages / compiled.relative_to(ROOT / "src")
        if copy.parent.is_dir():
            shutil.copy(compiled, copy)
    return folder / "bin/wildact"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("installed") / "with spaces"
    shutil.copytree(ROOT, home.with_name("source"), ignore=UNSHIPPED)
    home.mkdir()
    return home


@pytest.fixture(scope="module", autouse=True)
def without_the_checkout():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)
        yield


@pytest.fixture(scope="module")
def command(home):
    source = home.with_name("source")
    call(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", home, cwd=source)
    return install(next(home.glob("*.whl")), home / "from wheel")


@pytest.fixture(scope="module")
def demo(home, command):
    call(command, "run", "--cores", 2, cwd=home)
    return home / "results"


@pytest.fixture(scope="module")
def trained(home, command, demo):
    """On two of the demo's classes, which saves a minute."""
    with (demo / "demo/clips.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["label"] in ("walk", "wave")]
    write_sheet(demo / "demo/two.csv", rows)
    call(command, *TRAIN, cwd=home)
    return home / "run"


def test_the_demo_runs_every_experiment_and_learns(demo):
    names = [
        name for name, entry in defaults()["experiments"].items() if not entry.get("on_request")
    ]
    scores = {
        name: estimates(read_artifact(demo / f"experiments/{name}/metrics.parquet")[0])
        for name in names
    }
    assert len(scores) == 12
    precisions = {name: score["average_precision", None].value for name, score in scores.items()}
    # There are seven classes.
    assert min(precisions.values()) > 0.25
    # The test actors are seen from new sides, which axes that turn with the motion make up for.
    assert precisions["motion3d_pca"] > precisions["motion3d"] + 0.15
    assert scores["recommended"]["accuracy", None].value > 0.85
    # Half of them have a bystander.
    assert scores["recommended"]["evidence_iou", None].value > 0.45
    assert rows_of(demo / "rejected.parquet") == []
    page = (demo / "report.html").read_text()
    assert all(name in page for name in names)


def test_each_stage_leaves_its_file(demo):
    clip = next((demo / "clips").iterdir())
    [calibration] = rows_of(clip / "calibration.parquet")
    assert calibration["focal_low_px"] <= calibration["focal_px"] <= calibration["focal_high_px"]
    position, velocity = wildact.read_scene_flow(clip / "scene_flow.parquet")[0].sample([9], [9])
    assert position.shape == velocity.shape == (1, 3)
    assert wildact.read_features(clip / "descriptors/motion3d_pca.parquet").vector.shape[1] == 144
    assert rows_of(clip / "interest_points.parquet") and rows_of(clip / "regions.parquet")


def check_three_commands(command, home, trained):
    expected = rows_of(trained / "experiments/recommended/predictions.parquet")[0]
    [video] = (home / "results/demo").rglob(f"{expected['clip']}.mp4")
    done = call(command, "predict", "run/model.wildact", video, "--out", "labelled", cwd=home)
    assert "as side-by-side stereo" in done.stdout
    [found] = rows_of(home / "labelled/predictions.parquet")
    assert (
        found | {name: expected[name] for name in ("clip", "label", "scored", "group")} == expected
    )
    assert expected["predicted"] in (trained / "report.html").read_text()


def test_train_predict_and_report_from_a_wheel(command, home, trained):
    check_three_commands(command, home, trained)


def test_the_same_from_a_git_url_and_reinstalling_reruns_nothing(home, trained):
    source = home.with_name("source")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "test"]):
        call("git", *step, cwd=source)
    command = install(f"git+{source.as_uri()}", home / "from git")
    before = stamps(trained)
    call(command, *TRAIN, cwd=home)
    assert redone(trained, before) == set()
    check_three_commands(command, home, trained)


def test_a_stereo_model_given_a_mono_clip_says_so(command, home, trained):

    write_video(home / "mono.mp4", scene())
    done = call(command, "predict", "run/model.wildact", "mono.mp4", cwd=home, check=False)
    assert done.returncode == 1
    assert "it is mono, and this model needs stereo" in done.stdout
