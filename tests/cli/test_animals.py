"""Small rendered animals and their poses, through the commands."""

import numpy as np
import pandas as pd
import pytest
from support.animals import FPS, film, poses, walk, write_deeplabcut
from support.videos import write_video
from support.workflow import rows_of, wildact, write_config, write_sheet

from wildact import read_annotations
from wildact.model.file import read_model


def test_left_and_right_turns_in_arenas_of_one_video(tmp_path):
    """Three animals turn left, each beside its mirror image. The clips are of four frames."""
    lefts = [walk(48, seed, -0.12, 2.0) for seed in range(3)]
    places = [each for at, _ in lefts for each in (at, 199 - at.conj())]
    films = [each for frames in map(film, lefts) for each in (frames, frames[:, :, ::-1])]
    write_video(tmp_path / "cages.mp4", np.concatenate(films, axis=2))
    rows = [
        {"clip": f"{arena}-{n}", "video": "cages.mp4", "crop": f"{200 * arena} 0 200 200"}
        | {"start": (12 * n + 3.9) / FPS, "end": (12 * n + 7.9) / FPS, "group": arena // 2}
        | {"label": ["left", "right"][arena % 2], "split": "test" if arena > 3 else "train"}
        for arena in range(6)
        for n in range(3)
    ]
    options = ["--configfile", write_config(tmp_path / "small.yaml"), "--out", "run"]
    wildact("train", write_sheet(tmp_path / "clips.csv", rows), *options, cwd=tmp_path)
    made = tmp_path / "run/experiments/recommended"
    predicted = [row["predicted"] for row in rows_of(made / "predictions.parquet")]
    assert predicted == ["left"] * 3 + ["right"] * 3
    boxes = rows_of(made / "evidence.parquet")
    assert len(boxes) == 24
    for box in boxes:
        arena = int(box["clip"][0])
        middle = complex(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        assert abs(middle - places[arena][box["frame"]] - 200 * arena) < 3
    assert (
        "The difference between left and right counts" in (tmp_path / "run/report.html").read_text()
    )
    assert (
        "subject_place"
        not in read_model(tmp_path / "run/model.wildact").recipe["heads"]["label"]["encodings"]
    )


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    """Two animals that run or spin at their own times, with no video."""
    home, bouts = tmp_path_factory.mktemp("pairs"), []
    for number in range(4):
        rng, walks = np.random.default_rng(number), []
        for place, name in enumerate(["ann", "bob"]):
            acts = rng.permutation(np.arange(15) % 3)
            doing = acts.repeat(3 * FPS)
            turn, speed = np.choose(doing, [0, 0.06, 0.5]), np.choose(doing, [0, 4.0, 0])
            walks.append(walk(len(doing), number, turn, speed, 500 + 500j + 900 * place))
            bouts += [
                {"video": f"day{number}.avi", "subject": name, "start": 3 * n, "end": 3 * n + 3}
                | {"label": ["run", "spin"][act - 1]}
                for n, act in enumerate(acts)
                if act and number < 3
            ]
        points = poses(*walks)
        points[:, 100:130] = points[::-1, 100:130].copy()
        write_deeplabcut(home / f"day{number}DLC_net_el.csv", points, ["ann", "bob"])
    rows = [
        {"clip": f"d{n}", "pose": f"day{n}DLC_net_el.csv", "fps": FPS, "px_per_cm": 4}
        for n in range(4)
    ]
    write_sheet(home / "days.csv", rows)
    write_sheet(home / "bouts.csv", bouts)
    write_config(home / "small.yaml", chunk_seconds=20, classifiers={"bouts": {"trees": 30}})
    options = ["--annotations", "bouts.csv", "--configfile", "small.yaml", "--out", "run"]
    wildact("train", "days.csv", *options, cwd=home)
    return home


@pytest.mark.xdist_group("pairs")
def test_each_track_gets_its_own_bouts_and_distance(pairs):
    made = pairs / "run/experiments/recommended"
    metrics = pd.read_parquet(made / "metrics.parquet").set_index("metric")
    assert metrics[metrics["class"].isna()].value["frame_f1"] > 0.9
    summary = pd.read_parquet(made / "summary.parquet")
    assert len(summary) == 4 * 2 * 2
    np.testing.assert_allclose(summary.seconds, 15, atol=1.5)
    np.testing.assert_allclose(summary.distance, 15 * FPS, rtol=0.15)
    assert set(summary.unit) == {"cm"}
    assert len(rows_of(pairs / "run/clips/d3/subjects.parquet")) == 2 * 45 * FPS
    for name in ("bouts.boris", "d3.eaf"):
        exported = read_annotations(pairs / "run/review/recommended" / name)
        assert set(exported.subject) == {"ann", "bob"}


@pytest.mark.xdist_group("pairs")
def test_prediction_draws_the_poses_and_refuses_what_does_not_fit(pairs):
    write_deeplabcut(pairs / "other.csv", poses(walk(60, 0)), parts=list("abcde"))
    write_video(pairs / "plain.mp4", film(walk(20, 0)))
    rows = [
        {"clip": "fine", "pose": "day3DLC_net_el.csv", "fps": FPS, "end": 12},
        {"clip": "skeleton", "pose": "other.csv", "fps": FPS},
        {"clip": "video", "video": "plain.mp4"},
    ]
    sheet = write_sheet(pairs / "new.csv", rows)
    wildact("predict", "run/model.wildact", sheet, "--out", "found", "--draw", cwd=pairs)
    reasons = {row["clip"]: row["reason"] for row in rows_of(pairs / "found/rejected.parquet")}
    assert "a, b, c, d, e" in reasons.pop("skeleton")
    assert "give `pose`" in reasons.pop("video")
    assert not reasons
    assert [row["subject"] for row in rows_of(pairs / "found/summary_by_subject.parquet")] == [
        "ann",
        "bob",
    ]
    assert (pairs / "found/annotated/fine.evidence.mp4").stat().st_size
    assert len(rows_of(pairs / "found/subjects/fine.subjects.parquet")) == 2 * 12 * FPS
