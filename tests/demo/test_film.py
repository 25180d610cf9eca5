import csv
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import av
import cv2
import numpy as np
import pytest

from wildact.demo import dataset
from wildact.demo.film import Film
from wildact.demo.script import Bystander, Shot, takes

SHOTS = [
    Shot(action="kick"),
    Shot(action="walk", rig="converged", camera_motion="pan", shift=0.03, zoom=1.3),
    Shot(action="stand_up", rig="rough", camera_motion="handheld", distortion=-0.12, seed=4),
    Shot(action="jump", width=161, height=243, fps=24, focal=1.6),
]


def colour_error(picture, other, points, matrix, lens):
    """(H, W) difference between each pixel and the place where its point falls in `other`."""
    still = np.zeros(3)
    pixels = cv2.projectPoints(points.reshape(-1, 3), still, still, matrix, lens)[0]
    pixels = pixels.reshape(*points.shape[:2], 2).astype(np.float32)
    return np.abs(cv2.remap(other, pixels, None, cv2.INTER_CUBIC) - picture.astype(float)).mean(-1)


@pytest.mark.parametrize("shot", SHOTS)
def test_depth_and_calibration_carry_the_left_view_onto_the_right(shot):
    film = Film(shot)
    (left, right), rig, truth = film.views(5), film.calibration(5), film.truth(5)

    def error(baselines):
        points = truth.position @ rig["R"].T + baselines * rig["T"]
        return np.median(colour_error(left, right, points, rig["M2"], rig["D2"]))

    assert error(1) < 3
    assert error(1) < min(error(0.97), error(1.03))


@pytest.mark.parametrize("shot", SHOTS)
def test_velocity_and_camera_motion_carry_a_frame_onto_the_next(shot):
    film = Film(shot)
    now, later, rig, truth = film.views(6)[0], film.views(7)[0], film.calibration(7), film.truth(6)

    def error(velocity):
        motion = truth.camera_motion
        points = (truth.position + velocity) @ motion[:3, :3].T + motion[:3, 3]
        return colour_error(now, later, points, rig["M1"], rig["D1"])

    moving = np.linalg.norm(truth.velocity, axis=-1) > 0.02
    assert not truth.velocity[~truth.actor].any()
    assert np.median(error(truth.velocity)[~truth.actor]) < 3
    assert np.median(error(truth.velocity)[moving]) < 0.5 * np.median(error(0)[moving])


def test_the_box_is_tight_around_the_actor():
    film = Film(Shot(action="kick"))
    rows, columns = np.nonzero(film.truth(9).actor)
    assert film.box(9) == (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1)


@pytest.mark.parametrize(("action", "downwards"), [("stand_up", -1), ("sit_down", 1)])
def test_standing_up_rises_and_sitting_down_sinks(action, downwards):
    truth = Film(Shot(action=action)).truth(10)
    assert downwards * truth.velocity[truth.actor][:, 1].mean() > 0.01


def test_every_actor_does_every_action_and_is_on_one_side_of_the_split():
    listed = takes()
    actors, actions = {take.group for take in listed}, {take.label for take in listed}
    assert len({take.id for take in listed}) == len(actors) * len(actions)
    assert len({(take.group, take.split) for take in listed}) == len(actors)
    assert listed == takes() != takes(seed=1)
    assert [take.file for take in listed] == [take.file for take in takes(seed=1)]


def test_the_actor_fills_a_good_part_of_every_take():
    for take in takes():
        for frame in (0, take.shot.frames - 1):
            x, _, width, height = Film(take.shot).box(frame)
            assert 0.05 < (x + width / 2) / take.shot.width < 0.95
            assert height > 0.4 * take.shot.height


def test_test_actors_are_seen_from_other_sides_and_bystanders_tell_nothing():
    turns = {s: [abs(t.shot.azimuth) for t in takes() if t.split == s] for s in ("train", "test")}
    assert max(turns["train"]) < min(turns["test"])
    accompanied = Counter(take.label for take in takes() if take.shot.bystander)
    assert set(accompanied.values()) == {3}


def test_a_bystander_moves_and_is_no_part_of_the_box():
    film = Film(Shot(bystander=Bystander("ben", "sway", 1)))
    truth, (x, _, width, _) = film.truth(4), film.box(4)
    others = np.nonzero(truth.velocity.any(axis=2) & ~truth.actor)[1]
    assert len(others) > 500 and others.min() > x + width


def test_listing_the_takes_imports_nothing_heavy():
    code = "import sys, wildact.demo.script; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_written_set_matches_its_sheets(tmp_path, monkeypatch):
    few = [replace(take, shot=replace(take.shot, frames=3)) for take in takes()[:2]]
    monkeypatch.setattr(dataset, "takes", lambda seed: few)
    dataset.write_demo(tmp_path)
    clips, boxes = (
        list(csv.DictReader((tmp_path / name).read_text().splitlines()))
        for name in ("clips.csv", "boxes.csv")
    )
    assert [row["label"] for row in clips] == [take.label for take in few]
    assert [row["frame"] for row in boxes] == list("012012")
    with av.open(tmp_path / clips[1]["video"]) as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    assert len(frames) == 3
    assert np.abs(frames[2].astype(int) - np.hstack(Film(few[1].shot).views(2))).mean() < 6
