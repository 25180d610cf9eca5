from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.stereo_scenes import WALK, degrees, estimate, filmed, grey_views
from support.videos import footage_of

from wildact.demo.dataset import write_shot
from wildact.demo.film import Film
from wildact.geometry.rig import Rig, generic_rig
from wildact.geometry.scene_flow.estimate import estimate_scene_flow
from wildact.geometry.scene_flow.ground import ground_plane
from wildact.settings.defaults import defaults
from wildact.settings.stages import SceneFlowSettings

SHAKEN = replace(WALK, rig="rough", camera_motion="handheld")
PANNED = replace(WALK, rig="converged", camera_motion="pan", shift=0.04)


def on_actor(field, truth):
    """Estimated and true velocity, where the actor moves at over 0.5 m/s."""
    y, x = np.nonzero(np.linalg.norm(truth.velocity, axis=2) > 0.5 * field.seconds)
    return field.sample(x, y)[1], truth.velocity[y, x]


def depth_error(field, truth):
    y, x = np.indices(truth.actor.shape).reshape(2, -1)[:, ::7]
    error = np.linalg.norm(field.sample(x, y)[0] - truth.position[y, x], axis=1)
    return error / truth.position[y, x, 2], field.reliable(x, y)


@pytest.mark.parametrize("shot", [WALK, SHAKEN, PANNED])
def test_position_and_velocity_match_the_truth(shot):
    film, fields = filmed(shot)
    assert [field.frame for field in fields] == list(range(shot.frames - 1))
    truth = film.truth(4)
    estimated, true = on_actor(fields[4], truth)
    assert np.median(degrees(estimated, true)) < 12
    speeds = np.linalg.norm(estimated, axis=1) / np.linalg.norm(true, axis=1)
    assert np.median(speeds) == pytest.approx(1, abs=0.15)
    assert np.median(depth_error(fields[4], truth)[0]) < 0.03


@pytest.mark.parametrize("shot", [SHAKEN, PANNED])
def test_the_cameras_motion_is_found_and_kept_out_of_the_velocity(shot):
    film, fields = filmed(shot)
    truth = film.truth(4)
    np.testing.assert_allclose(fields[4].camera_motion, truth.camera_motion, atol=4e-3)
    turn = fields[4].camera_motion[:3, :3] @ truth.camera_motion[:3, :3].T
    assert np.degrees(np.linalg.norm(cv2.Rodrigues(turn)[0])) < 0.03
    y, x = np.nonzero(cv2.dilate(truth.actor.astype(np.uint8), np.ones((15, 15))) == 0)
    assert fields[4].sample(x, y)[1].any(axis=1).mean() < 0.03


def test_unreliable_pixels_are_few_and_hold_the_gross_errors():
    film, fields = filmed(SHAKEN)
    error, reliable = depth_error(fields[4], film.truth(4))
    assert np.isfinite(error).all()
    assert reliable.mean() > 0.75
    assert (error[~reliable] > 0.2).mean() > 3 * (error[reliable] > 0.2).mean()
    assert not fields[4].reliable([-50], [100])[0]


def test_two_frames_are_enough_and_more_are_better():
    film, fields = filmed(WALK)
    [pair] = estimate(grey_views(WALK)[4:6], Rig(**film.calibration(0)))
    two, many = (np.median(degrees(*on_actor(f, film.truth(4)))) for f in (pair, fields[4]))
    assert many < two < 30


def test_views_in_the_other_order_have_negative_disparity_and_the_same_depth():
    film, fields = filmed(WALK)
    rig = Rig(**film.calibration(0))
    swapped = Rig(rig.M2, rig.D2, rig.M1, rig.D1, rig.R.T, rig.right_centre)
    [field] = estimate([pair[::-1] for pair in grey_views(WALK)[:2]], swapped)
    assert np.median(field.parallax) == pytest.approx(np.median(fields[0].parallax), rel=0.03)


def test_a_shift_that_the_rig_does_not_know_leaves_everything_in_front_of_the_camera():
    views = [(left, np.roll(right, 30, axis=1)) for left, right in grey_views(WALK)[:2]]
    [field] = estimate(views, generic_rig(WALK.width, WALK.height))
    unshifted = filmed(WALK)[1][0].parallax
    assert np.percentile(field.parallax, 10) > 1
    assert np.corrcoef(field.parallax[:, 40:-40].ravel(), unshifted[:, 40:-40].ravel())[0, 1] > 0.9


@pytest.mark.parametrize("shape", [(24, 32), (131, 45), (9, 300), (201, 203)])
@pytest.mark.parametrize("levels", [1, 256])
def test_blank_and_noisy_pictures_of_any_size_give_finite_estimates(shape, levels):
    views = np.random.default_rng(0).integers(levels, size=(3, 2, *shape), dtype=np.uint8)
    y, x = np.indices(shape)
    for field in estimate(views, generic_rig(*shape[::-1])):
        assert np.isfinite(field.sample(x, y)).all()
        assert field.reliable(x, y).mean() < 0.5


def test_the_floor_gives_the_vertical_of_a_tilted_camera():
    film, fields = filmed(replace(WALK, frames=2, elevation=25))
    plane = ground_plane(fields[0])
    assert np.degrees(np.arctan2(-plane[2], -plane[1])) == pytest.approx(25, abs=2)
    truth = film.truth(0)
    heights = truth.position[truth.actor] @ plane[:3] + plane[3]
    assert heights.min() == pytest.approx(0, abs=0.08)
    assert 1.4 < heights.max() < 2.1


def test_a_wall_is_not_taken_for_the_floor():
    field = filmed(WALK)[1][0]
    wall = replace(field, parallax=np.full_like(field.parallax, 10))
    np.testing.assert_array_equal(ground_plane(wall)[:3], [0, -1, 0])


def test_a_lower_rate_gives_the_same_velocities_for_its_frames(tmp_path):
    shot = replace(WALK, fps=30, frames=13)
    write_shot(tmp_path / "a.mp4", shot)
    footage, film = footage_of(tmp_path / "a.mp4", layout="side-by-side"), Film(shot)
    settings = SceneFlowSettings(**defaults()["scene_flow"])
    fields = list(estimate_scene_flow(footage, Rig(**film.calibration(0)), settings, fps=15))
    assert [field.frame for field in fields] == [0, 2, 4, 6, 8, 10]
    assert fields[3].seconds == pytest.approx(1 / 15)
    y, x = np.nonzero(np.linalg.norm((truth := film.truth(6)).velocity, axis=2) > 0.5 / 30)
    assert np.median(degrees(fields[3].sample(x, y)[1], truth.velocity[y, x])) < 20
