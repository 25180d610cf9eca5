from itertools import count

import numpy as np
import pytest
from support.animals import FPS, film, poses, walk, write_deeplabcut
from support.videos import WORKING, footage_of, write_video

from wildact.core.clip import Source
from wildact.core.errors import ClipRejected
from wildact.core.features import LocalFeatures
from wildact.features import close_up, measures
from wildact.subjects.finding import find_subjects
from wildact.subjects.posed import posed_subjects
from wildact.subjects.travel import Travel, travel_rows
from wildact.video.pose_only import footage_of_poses

PAIR = poses(walk(60, 0, turn=0.08), walk(60, 1, turn=-0.03, start=160 + 100j))
NUMBERS = count()


@pytest.fixture
def read(tmp_path):
    def subjects_of(points, fps=FPS):
        path = write_deeplabcut(
            tmp_path / f"{next(NUMBERS)}.csv", points, ["a", "b"][: len(points)]
        )
        footage = footage_of_poses(Source(str(path), fps=fps))
        return footage, posed_subjects(footage, str(path), points.shape[1])

    return subjects_of


def measured(read, points, variant):
    return measures.describe(*read(points), WORKING, variant)[1][0].vector.astype(float)


@pytest.mark.parametrize("variant", ["movement", "keypoints", "turning"])
@pytest.mark.parametrize("seed", range(3))
def test_turning_moving_and_scaling_the_picture_changes_nothing(read, variant, seed):
    angle, scale, shift = np.random.default_rng(seed).uniform([0, 0.5, 500], [6, 4, 900])
    matrix = scale * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    moved = measured(read, PAIR @ matrix + shift, variant)
    np.testing.assert_allclose(moved, measured(read, PAIR, variant), atol=0.02)


@pytest.mark.parametrize(("variant", "sign"), [("movement", 1), ("turning", -1)])
def test_only_turning_tells_left_from_right(read, variant, sign):
    mirrored = measured(read, PAIR * [-1, 1] + 600, variant)
    np.testing.assert_allclose(mirrored, sign * measured(read, PAIR, variant), atol=0.02)


def test_distance_and_speed_are_true_despite_jitter_and_a_jump(read):
    points = poses(walk(600, 0, turn=0.01, speed=2.0 * (np.arange(600) < 300)))
    points += np.random.default_rng(0).normal(0, 0.3, points.shape)
    points[:, 450:] += 300
    footage, subjects = read(points, fps=30)
    travel = Travel(travel_rows([(subjects, range(600))], footage, 10), px_per_cm=4)
    assert travel.of("a")["distance"] == pytest.approx(150, rel=0.04)
    assert travel.of("a", 0)["speed"] == pytest.approx(15, rel=0.02)
    assert travel.of(None, 10)["speed"] < 0.5


def test_the_poses_of_another_video_are_refused(tmp_path):
    footage = footage_of(write_video(tmp_path / "v.mp4", film(walk(120, 0, 0.1))))
    with pytest.raises(ClipRejected, match="60 frames"):
        posed_subjects(footage, str(write_deeplabcut(tmp_path / "p.csv", PAIR[:1])), 120)


def test_a_close_up_is_alike_at_any_size_and_heading(tmp_path):
    def mean(frames):
        footage = footage_of(write_video(tmp_path / f"{next(NUMBERS)}.mp4", frames))
        features = close_up.describe(footage, find_subjects(footage, 60, 1), WORKING)[1]
        return LocalFeatures.concatenate(list(features)).vector.mean(axis=0, dtype=float)

    frames = film(walk(60, 0, turn=0.09, speed=2.5))
    turned = np.rot90(frames, axes=(1, 2))[:, ::-1].repeat(3, axis=1).repeat(3, axis=2)
    slower = film(walk(60, 0, turn=0.09, speed=1.5))
    same, other = (np.linalg.norm(mean(each) - mean(frames)) for each in (turned, slower))
    assert same < other / 3
