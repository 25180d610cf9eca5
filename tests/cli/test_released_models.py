"""A model of each released format. Never remake one: add a migration instead."""

from pathlib import Path

import pytest
from support.videos import write_video
from support.workflow import moving_block, rows_of, wildact


@pytest.mark.parametrize("version", [1])
def test_it_still_labels_and_finds_the_evidence(version, tmp_path):
    model = Path(__file__).with_name("released") / f"format-{version}.wildact"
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
