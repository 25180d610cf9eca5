"""The commands, on class folders of mono clips."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time

import av
import numpy as np
import pyarrow.parquet as pq
import pytest
from support.videos import write_video
from support.workflow import WILDACT, carried_out, moving_block, rows_of, wildact, write_config

from wildact.core.errors import WildactError
from wildact.model.file import read_model, write_model
from wildact.storage.artifact import FORMAT_VERSION, Artifact

pytestmark = pytest.mark.xdist_group("commands")

PREDICTIONS = "experiments/recommended/predictions.parquet"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("commands") / "a lab's files"
    for seed in range(10):
        label, split = ("across", "down")[seed % 2], "train" if seed < 8 else "test"
        folder = home / "clips" / split / label
        folder.mkdir(parents=True, exist_ok=True)
        write_video(folder / f"{seed}.mp4", moving_block(label, seed))
    (home / "clips/test/down/empty.mp4").touch()
    write_config(home / "small.yaml")
    return home


def training(out):
    return ["train", "clips", "--out", out, "--configfile", "small.yaml"]


@pytest.fixture(scope="module")
def trained(home):
    return wildact(*training("run"), cwd=home)


def test_train_says_what_it_found_and_what_it_made(home, trained):
    lines = trained.stdout.splitlines()
    assert lines[0] == "11 clips (10 mono, 1 unreadable) in 2 classes:"
    assert "empty" in lines[-6]
    assert lines[-5].startswith("recommended: mean accuracy over classes 100.0% (95% interval ")
    assert lines[-5].endswith("on 2 test clips, leaving out 1 rejected")
    assert lines[-4].startswith("The interval includes chance (50%)")
    assert "too few training clips" in lines[-3]
    assert lines[-2:] == ["Report: run/report.html", "Model:  run/model.wildact"]
    assert "jobid" not in trained.output
    assert {path.name for path in home.iterdir()} >= {"run"} and not (home / ".snakemake").exists()


def test_predict_needs_only_the_model_and_equals_the_workflow(home, trained, tmp_path):
    shutil.copy(home / "run/model.wildact", tmp_path)
    videos = [home / "clips/test/across/8.mp4", home / "clips/test/down/9.mp4"]
    done = wildact("predict", "model.wildact", *videos, "--out", "out", "--draw", cwd=tmp_path)
    assert [line.split()[-1] for line in done.stdout.splitlines()[:2]] == ["across", "down"]
    for name in ("predictions", "evidence"):
        ours = pq.read_table(tmp_path / f"out/{name}.parquet")
        theirs = pq.read_table(home / f"run/experiments/recommended/{name}.parquet")
        compared = [
            column for column in ours.column_names if column not in ("clip", "label", "scored")
        ]
        assert ours.select(compared).equals(theirs.select(compared))
        assert (tmp_path / f"out/{name}.csv").exists()
    with av.open(str(next((tmp_path / "out/annotated").iterdir()))) as video:
        assert sum(1 for _ in video.decode(video=0)) == 12


def test_size_rate_and_shape_do_not_change_the_label(home, trained, tmp_path):
    forms = {
        "large": ((640, 480), 12, 15),
        "fast": ((128, 96), 45, 60),
        "tall": ((96, 128), 12, 15),
    }
    for label in ("across", "down"):
        for name, (size, frames, fps) in forms.items():
            write_video(
                tmp_path / f"{label}-{name}.mp4", moving_block(label, 30, size, frames), fps
            )
    write_video(tmp_path / "blank.mp4", np.full((12, 96, 128, 3), 90, np.uint8))
    write_video(tmp_path / "short.mp4", moving_block("down", 1, frames=3))
    wildact("predict", home / "run/model.wildact", ".", "--out", "out", cwd=tmp_path)
    predictions = rows_of(tmp_path / "out/predictions.parquet")
    assert [row["predicted"] for row in predictions] == ["across"] * 3 + ["down"] * 3
    large = [
        box for box in rows_of(tmp_path / "out/evidence.parquet") if "across-large" in box["clip"]
    ]
    assert max(box["x"] + box["width"] for box in large) > 400
    blank, short = (row["reason"] for row in rows_of(tmp_path / "out/rejected.parquet"))
    assert "blank" in blank and "needs 4 frames" in short


def test_strange_footage_is_flagged(home, trained, tmp_path):
    noise = np.random.default_rng(0).integers(256, size=(12, 96, 128), dtype=np.uint8)
    write_video(tmp_path / "noise.mp4", noise)
    write_video(tmp_path / "usual.mp4", moving_block("down", 40))
    said = wildact("predict", home / "run/model.wildact", ".", "--out", "out", cwd=tmp_path).output
    strange, usual = rows_of(tmp_path / "out/predictions.parquet")
    assert strange["unfamiliar"] and strange["probability"] < 0.1
    assert not usual["unfamiliar"] and usual["probability"] > 0.5
    assert said.count("(unfamiliar)") == 1


def start(home, out, until):
    """A training run that has got as far as the file `until`."""
    process = subprocess.Popen(
        [*WILDACT, *training(out)],
        cwd=home,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    while not list((home / out).glob(until)):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.02)
    return process


def test_the_same_command_finishes_after_any_fault(home, trained):
    first = start(home, "faults", until="clips/*/footage.parquet")
    first.send_signal(signal.SIGSTOP)
    refused = wildact(*training("faults"), cwd=home, check=False)
    assert refused.returncode == 1 and "in use by another run" in refused.stderr
    first.send_signal(signal.SIGINT)
    first.send_signal(signal.SIGCONT)
    assert "The same command resumes" in first.communicate()[0]

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    full = wildact(*training("faults"), cwd=home, check=False, preexec_fn=fill_the_disk)
    assert full.returncode == 1 and "too large" in full.stderr and "Traceback" not in full.output

    killed = start(home, "faults", until="codebooks/*.parquet")
    os.kill(killed.pid, signal.SIGKILL)
    killed.communicate()

    wildact(*training("faults"), cwd=home)
    assert rows_of(home / "faults" / PREDICTIONS) == rows_of(home / "run" / PREDICTIONS)
    assert len(rows_of(home / "faults/rejected.parquet")) == 1


def test_predict_resumes_and_labels_only_what_is_new(home, trained, tmp_path):
    videos = sorted(home.glob("clips/train/*/*.mp4"))
    for count in (3, 4):
        wildact("predict", home / "run/model.wildact", *videos[:count], cwd=tmp_path)
    done = carried_out(tmp_path / "labelled/.wildact/work")
    assert [n for path, n in done.items() if path.endswith("descriptors/tracks.parquet")] == [1] * 4
    assert len(rows_of(tmp_path / "labelled/predictions.parquet")) == 4
    assert not list(tmp_path.rglob("descriptors/*.parquet"))


def test_a_video_moved_to_another_class_is_not_described_again(home, trained, tmp_path):
    for name in ("clips", "run"):
        shutil.copytree(home / name, tmp_path / name)
    shutil.copy(home / "small.yaml", tmp_path)
    (tmp_path / "clips/train/down/1.mp4").rename(tmp_path / "clips/train/across/1.mp4")
    before = carried_out(tmp_path / "run")
    done = wildact(*training("run"), cwd=tmp_path)
    assert "across     5 to train" in done.stdout
    assert "moved: run/outdated/model.wildact" in done.stdout
    again = carried_out(tmp_path / "run") - before
    assert not [path for path in again if path.startswith(("clips/", "codebooks/"))]


def test_a_damaged_model_never_loads_as_another(home, trained, tmp_path):
    whole = (home / "run/model.wildact").read_bytes()
    write_model(Artifact(tmp_path / "twin"), read_model(home / "run/model.wildact"))
    chance = random.Random(0)
    for trial in range(60):
        place = len(whole) - 1 - chance.randrange(len(whole) if trial % 2 else 3000)
        rest = b"" if trial % 5 == 0 else bytes([whole[place] ^ 0x55]) + whole[place + 1 :]
        (tmp_path / "model").write_bytes(whole[:place] + rest)
        try:
            write_model(Artifact(tmp_path / "loaded"), read_model(tmp_path / "model"))
        except WildactError as error:
            assert "model" in str(error)
        else:
            assert (tmp_path / "loaded").read_bytes() == (tmp_path / "twin").read_bytes()


def test_a_model_from_a_newer_version_says_so(home, trained, tmp_path, monkeypatch):
    model = read_model(home / "run/model.wildact")
    with monkeypatch.context() as future:
        future.setattr("wildact.storage.artifact.FORMAT_VERSION", FORMAT_VERSION + 1)
        write_model(Artifact(tmp_path / "model.wildact"), model)
    done = wildact("predict", "model.wildact", home / "clips", cwd=tmp_path, check=False)
    assert done.stderr == "error: model.wildact comes from a newer wildact: upgrade to read it\n"
