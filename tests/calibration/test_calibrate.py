"""From rendered video to a calibration, or to a rejection with the right cause."""

from functools import cache

import cv2
import numpy as np
import pytest
from support.videos import footage_of, write_video

from wildact.core.errors import ClipRejected
from wildact.demo.film import Film
from wildact.demo.script import Shot
from wildact.geometry.calibration.calibrate import calibrate
from wildact.geometry.calibration.store import read_calibration, write_calibration
from wildact.settings.defaults import defaults
from wildact.settings.stages import CalibrationSettings
from wildact.storage.artifact import Artifact

FOCAL = 0.9 * 320
PAN = {"rig": "rough", "camera_motion": "pan", "frames": 12}
QUICK = {"repetitions": 2, "match_frames": 1, "corners": 150}


@cache
def views(**fields):
    """(N, 2, H, W, 3)"""
    shot = Shot(**fields)
    film = Film(shot)
    return np.array([film.views(n) for n in range(shot.frames)])


@pytest.fixture
def run(tmp_path):
    def run(frames, changes=None, **supplied):
        video = write_video(tmp_path / "clip.mp4", [np.hstack(pair) for pair in frames])
        settings = CalibrationSettings(**defaults()["calibration"] | QUICK | (changes or {}))
        return calibrate(footage_of(video, layout="side-by-side"), settings, 0, **supplied)

    return run


def test_a_pan_gives_the_rig_and_survives_storage(run, tmp_path):
    found = run(views(**PAN))
    truth = Film(Shot(**PAN)).calibration(0)
    assert found.focal_source == "motion"
    assert found.focal_px == pytest.approx(FOCAL, rel=0.01)
    assert found.diagnostics["row_error_px"] < 0.1
    np.testing.assert_allclose(found.rig.R, truth["R"], atol=0.003)
    np.testing.assert_allclose(found.rig.T, truth["T"] / np.linalg.norm(truth["T"]), atol=0.03)

    write_calibration(Artifact(tmp_path / "calibration.parquet"), run(views(**PAN)))
    again = read_calibration(tmp_path / "calibration.parquet")
    np.testing.assert_equal(
        vars(again) | {"rig": vars(again.rig)}, vars(found) | {"rig": vars(found.rig)}
    )


def test_distortion_is_measured(run):
    found = run(views(**PAN, distortion=-0.15))
    assert found.k1 == pytest.approx(-0.15, abs=0.02)
    assert found.focal_px == pytest.approx(FOCAL, rel=0.02)


def test_an_interval_spans_a_zoom(run):
    found = run(views(**PAN, zoom=1.25))
    ends = found.focal_low_px, found.focal_high_px
    assert ends == pytest.approx((FOCAL, 1.25 * FOCAL), rel=0.03)


def test_a_cut_widens_the_interval_and_leaves_the_longer_shots_estimate(run):
    other = views(**PAN | {"frames": 8, "focal": 1.35, "seed": 3})
    found = run(np.concatenate([views(**PAN), other]))
    assert found.focal_px == pytest.approx(FOCAL, rel=0.01)
    assert found.focal_high_px == pytest.approx(1.5 * FOCAL, rel=0.05)


def test_a_long_clip_is_sampled_in_stretches(run):
    there_and_back = np.concatenate([views(**PAN), views(**PAN)[::-1]] * 2)
    found = run(there_and_back, {"max_frames": 24})
    assert found.focal_px == pytest.approx(FOCAL, rel=0.03)
    assert not found.diagnostics["cut"]


def test_swapped_and_stacked_cameras_are_recognised(run):
    assert run(views(**PAN)[:, ::-1]).rig.T[0] > 0.99
    assert run(np.rot90(views(**PAN), axes=(2, 3))).rig.T[1] > 0.99


@pytest.mark.parametrize("size", [(320, 180), (32, 24)])
def test_one_pair_from_parallel_cameras_is_left_as_it_is(run, size):
    found = run(views(frames=1, width=size[0], height=size[1]))
    assert found.focal_source == "prior"
    assert found.focal_low_px < 0.9 * size[0] < found.focal_high_px
    np.testing.assert_array_equal(found.rig.R, np.eye(3))


@pytest.mark.parametrize("method", ["bundle", "paper"])
def test_a_supplied_focal_length_is_kept(run, method):
    found = run(views(**PAN), {"method": method}, focal_px=290.5)
    assert found.focal_low_px == found.focal_px == found.focal_high_px == 290.5
    assert found.focal_source == "supplied"
    assert found.diagnostics["row_error_px"] < 0.2


def test_a_supplied_rig_is_kept_unless_it_is_another_rigs(run, tmp_path):
    def written(matrices):
        storage = cv2.FileStorage(str(tmp_path / "rig.yml"), cv2.FILE_STORAGE_WRITE)
        for name, matrix in matrices.items():
            storage.write(name, matrix)
        storage.release()
        return tmp_path / "rig.yml"

    truth, frames = Film(Shot(**PAN)).calibration(0), views(**PAN)[:2]
    for pictures in (frames, np.full_like(frames, 120)):
        found = run(pictures, calibration_file=written(truth))
        assert found.focal_source == "supplied"
        np.testing.assert_allclose(found.rig.T, truth["T"])
    tilted = cv2.Rodrigues(np.array([0.05, 0, 0]))[0]
    with pytest.raises(ClipRejected, match="px apart"):
        run(frames, calibration_file=written(truth | {"R": tilted}))


def test_views_that_are_no_pair_are_rejected(run):
    frames = views(**PAN)[:3]
    with pytest.raises(ClipRejected, match="no texture"):
        run(np.full_like(frames, 120))
    with pytest.raises(ClipRejected, match="same view twice"):
        run(frames[:, [0, 0]])
    with pytest.raises(ClipRejected, match="do not match"):
        run(np.stack([frames[:, 0], frames[:, 1, ::-1]], axis=1))


@pytest.mark.parametrize("motion", ["static", "handheld"])
def test_views_out_of_step_are_rejected(run, motion):
    frames = views(action="kick", camera_motion=motion)
    assert run(frames).diagnostics["row_error_px"] < 0.1
    with pytest.raises(ClipRejected, match=r"out of step: .* late"):
        run(np.stack([frames[3:, 0], frames[:-3, 1]], axis=1))


def test_one_view_is_rejected(tmp_path):
    footage = footage_of(write_video(tmp_path / "mono.mp4", views(**PAN)[:2, 0]))
    with pytest.raises(ClipRejected, match="one view"):
        calibrate(footage, CalibrationSettings(**defaults()["calibration"]), 0)
