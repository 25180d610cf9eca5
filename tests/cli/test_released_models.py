"""Models and results of each released format. Never remake one: add a migration instead."""

import re
import tarfile
from pathlib import Path

import pytest
from support.videos import write_video
from support.workflow import moving_block, rows_of, wildact

import wildact as package
from wildact.storage.artifact import FORMAT_VERSION, read_header

RELEASED = Path(__file__).with_name("released")


@pytest.mark.parametrize("version", [1])
def test_it_still_labels_and_finds_the_evidence(version, tmp_path):
    model = RELEASED / f"format-{version}.wildact"
    for label in ("across", "down"):
        write_video(tmp_path / f"{label}.mp4", moving_block(label, seed=77))
    wildact("predict", model, "across.mp4", "down.mp4", cwd=tmp_path)
    predictions = rows_of(tmp_path / "labelled/predictions.parquet")
    assert [row["predicted"] for row in predictions] == ["across", "down"]
    # Halfway through, the block covers the middle of the picture.
    boxes = [box for box in rows_of(tmp_path / "labelled/evidence.parquet") if box["frame"] == 6]
    assert len(boxes) == 2
    for box in boxes:
        assert box["x"] < 64 < box["x"] + box["width"] and box["y"] < 48 < box["y"] + box["height"]


def test_it_searches_a_recording(tmp_path):
    frames = [f for label in ["across"] * 4 + ["down"] * 4 for f in moving_block(label, seed=77)]
    write_video(tmp_path / "long.mp4", frames)
    wildact("predict", RELEASED / "format-1.wildact", "long.mp4", "--timeline", cwd=tmp_path)
    bouts = rows_of(tmp_path / "labelled/bouts.parquet")
    assert [bout["label"] for bout in bouts] == ["across", "down"]


@pytest.fixture
def released_run(tmp_path):
    """What that release's `wildact train` left for these clips, cross-validated in two folds."""
    with tarfile.open(RELEASED / "format-1-results.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def test_its_model_gives_the_scores_that_it_gave_then(released_run):
    wildact("predict", "run/model.wildact", "new.csv", cwd=released_run)
    for name in ("predictions", "evidence"):
        then, now = (
            rows_of(released_run / out / f"{name}.parquet") for out in ("then", "labelled")
        )
        for old, new in zip(then, now, strict=True):
            # The release's own scores move by 0.02 with the processor and the libraries.
            assert {column: new[column] for column in old} == pytest.approx(old, abs=0.04)
            assert new.get("unfamiliar") is None


def test_its_results_open_and_are_brought_up_to_date(released_run):
    run = released_run / "run"
    assert len(package.read_features(run / "clips/down0/descriptors/tracks.parquet")) > 0
    old_model = (run / "model.wildact").read_bytes()
    wildact("train", "clips.csv", "--out", "run", "--configfile", "small.yaml", cwd=released_run)
    files = [*run.glob("[ce]*/**/*.parquet"), run / "model.wildact"]
    # What no rule needs is left alone: training clips' regions, and the model of the evidence.
    files = [path for path in files if not re.search(r"tubes|regions|evidence\.\w+\.", path.name)]
    assert {read_header(path).format for path in files} == {FORMAT_VERSION}
    assert (run / "outdated/model.wildact").read_bytes() == old_model
    predictions = rows_of(run / "experiments/recommended/predictions.parquet")
    assert [row["predicted"] for row in predictions] == [row["label"] for row in predictions]
