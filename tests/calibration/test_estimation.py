"""The estimators, on points that OpenCV projects through known rigs."""

import cv2
import numpy as np
import pytest

from wildact.core.features import Extent
from wildact.geometry.calibration import model, paper
from wildact.geometry.calibration.calibrate import estimate
from wildact.geometry.calibration.canvas import Canvas
from wildact.geometry.calibration.patches import Patches, warps_at
from wildact.geometry.calibration.survey import Stretch, Survey
from wildact.geometry.calibration.tracking import CornerTracks
from wildact.geometry.rig import camera_matrix
from wildact.settings.defaults import defaults
from wildact.settings.stages import CalibrationSettings

EXTENT = Extent(0, 0, 640, 360, 0, 0)
SETTINGS = CalibrationSettings(**defaults()["calibration"] | {"repetitions": 1})
NOISE = 0.05
WIDE = {"rotation": (0.05, 0.25, 0.02), "translation": (-1.5, 0.2, 0.5)}


def shot(focal, pan=0.0, rotation=(0, 0, 0), translation=(-0.2, 0, 0), shift=0, seed=0):
    """200 points, of which a fifth move by themselves."""
    random = np.random.default_rng(seed)
    depth = 1 / random.uniform(1 / 20, 1 / 4, (200, 1))
    points = depth * np.c_[random.uniform(-1, 1, (200, 2)) * [300, 170] / focal, np.ones(200)]
    views = [
        (np.zeros(3), np.zeros(3), camera_matrix(focal, 319.5, 179.5)),
        (
            np.array(rotation, float),
            np.array(translation),
            camera_matrix(focal, 319.5 + shift, 179.5),
        ),
    ]
    frames = []
    for angle in np.linspace(0, np.radians(pan), 4):
        points[:40] += random.normal(0, 0.03, (40, 3))
        turned = points @ cv2.Rodrigues(np.array([0, angle, 0]))[0]
        frames.append(np.hstack([cv2.projectPoints(turned, *view, None)[0] for view in views]))
    seen = np.array(frames) + random.normal(0, NOISE, np.shape(frames))
    error = np.full_like(seen, NOISE)
    return Stretch(4, seen[0], CornerTracks(seen[:1], error[:1]), [CornerTracks(seen, error)], 1.0)


def calibrated(*shots, cut=False, settings=SETTINGS):
    return estimate(Survey(list(shots), cut, True), EXTENT, settings, seed=0)


def test_the_jacobian_matches_finite_differences():
    random = np.random.default_rng(0)
    rig, poses = random.normal(0, 0.05, model.RIG_SIZE), random.normal(0, 0.1, (3, 7))
    points = random.normal(0, 0.3, (3, 5))

    def places(step):
        moved = rig + step[model.OF_RIG], poses + step[model.OF_POSE]
        return model.project(*moved, points + step[model.OF_POINT, None])[0]

    jacobian = model.project(rig, poses, points)[1].transpose(4, 2, 3, 0, 1)
    numeric = [(places(step) - places(-step)) / 2e-6 for step in 1e-6 * np.eye(len(jacobian))]
    np.testing.assert_allclose(jacobian, numeric, atol=1e-7)


@pytest.mark.parametrize("vertical", [False, True])
def test_opencv_projects_through_the_exported_rig_as_the_model_does(vertical):
    random = np.random.default_rng(1)
    rig = random.normal(0, 0.004, model.RIG_SIZE)
    rig[[model.LOG_FOCAL, model.DISTORTION]] = 0.3, -0.2
    points = random.uniform([-0.8, -0.6, 0.01], [0.8, 0.6, 0.1], (30, 3)).T
    canvas = Canvas(EXTENT, vertical)
    places = model.project(rig, np.zeros((1, 7)), points)[0][1, :, 0].T
    solid = np.c_[points[:2].T, np.full(30, np.exp(0.3))] / points[2, :, None]
    solid /= np.linalg.norm(model.relative_pose(rig)[1])
    if vertical:
        places, solid = places[:, ::-1], solid[:, [1, 0, 2]].copy()
    out = canvas.rig(rig, swapped=False)
    expected = cv2.projectPoints(solid, cv2.Rodrigues(out.R)[0], out.T, out.M2, out.D2)[0][:, 0]
    np.testing.assert_allclose(places * canvas.unit + canvas.centre, expected, atol=0.05)


def test_patches_are_placed_through_a_warp_and_a_change_of_exposure():
    noise = np.random.default_rng(0).uniform(0, 255, (120, 120)).astype(np.float32)
    picture = cv2.GaussianBlur(noise, None, 1.8)
    warp = np.array([[1.04, 0.05, -1.3], [-0.03, 0.97, 2.6]])
    moved = 0.7 * cv2.warpAffine(picture, warp, (120, 120), flags=cv2.INTER_LANCZOS4) + 20
    points = np.mgrid[30:90:12, 30:90:12].reshape(2, -1).T
    truth = points @ warp[:, :2].T + warp[:, 2]
    patches = Patches(picture, points)
    assert np.abs(patches.place(moved, warps_at(truth + 0.7)).points - truth).mean() < 0.02
    assert not patches.place(picture.T[::-1].copy(), warps_at(truth)).found.any()


def test_a_small_pan_fixes_the_focal_length_and_the_shift():
    found = calibrated(shot(1100, pan=4, shift=25))
    assert found.focal_source == "motion"
    assert found.focal_px == pytest.approx(1100, rel=0.02)
    assert found.shift_px == pytest.approx(25, abs=2)
    assert found.k1 == 0


@pytest.mark.parametrize("toe_in", [0, 0.03])
def test_the_usual_rigs_at_rest_fall_back_on_the_prior(toe_in):
    translation = 0.2 * np.array([-np.cos(toe_in / 2), 0, np.sin(toe_in / 2)])
    found = calibrated(shot(600, rotation=(0, toe_in, 0), translation=translation))
    assert found.focal_source == "prior"
    assert found.focal_low_px < 600 < found.focal_high_px


def test_an_unseen_shift_leaves_every_depth_positive():
    scene = shot(600, shift=25)
    found = calibrated(scene)
    left, right = scene.matches[:, :, 0].T
    assert found.rig.T[0] < 0
    assert np.median(left - right) < 0 < (left - right + found.shift_px).min()


@pytest.mark.parametrize("method", ["bundle", "paper"])
@pytest.mark.parametrize("side", [1, -1])
def test_a_general_pair_gives_the_whole_rig(method, side):
    rotation, translation = (
        np.multiply(WIDE["rotation"], side),
        np.multiply(WIDE["translation"], [side, 1, 1]),
    )
    settings = SETTINGS.model_copy(update={"method": method, "repetitions": 10})
    found = calibrated(shot(500, rotation=rotation, translation=translation), settings=settings)
    assert found.focal_source == "stereo"
    assert len(found.focal_samples_px) == 10
    assert found.focal_px == pytest.approx(500, rel=0.02)
    np.testing.assert_allclose(cv2.Rodrigues(found.rig.R)[0].ravel(), rotation, atol=0.01)
    np.testing.assert_allclose(found.rig.T, translation / np.linalg.norm(translation), atol=0.02)


def test_the_mode_ignores_a_long_tail():
    random = np.random.default_rng(0)
    samples = np.exp(np.r_[random.normal(6, 0.02, 45), random.uniform(6.5, 10, 55)])
    assert paper.mode(samples) == pytest.approx(np.exp(6), rel=0.05)


def test_intervals_hold_the_truth_without_being_wide():
    focals = np.geomspace(450, 1300, 10)
    found = [calibrated(shot(focal, pan=3, seed=seed)) for seed, focal in enumerate(focals)]
    low, high = np.array([(each.focal_low_px, each.focal_high_px) for each in found]).T
    assert ((low < focals) & (focals < high)).sum() >= 8
    assert np.median(high / low) < 1.05


def test_a_still_stretch_widens_the_interval_only_after_a_cut():
    shots = shot(700, pan=5), shot(700, seed=1)
    uncut, cut = (calibrated(*shots, cut=cut) for cut in (False, True))
    assert cut.focal_px == uncut.focal_px
    assert (
        uncut.focal_high_px / uncut.focal_low_px < 1.05 < 2 < cut.focal_high_px / cut.focal_low_px
    )
