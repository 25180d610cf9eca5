from dataclasses import replace

import cv2
import numpy as np
import pytest

from wildact.core.errors import ClipRejected
from wildact.core.features import Extent
from wildact.geometry.calibration.opencv_file import read_opencv_rig
from wildact.geometry.rectification import Rectification
from wildact.geometry.rig import camera_matrix, generic_rig
from wildact.video.viewport import viewport

PARALLEL = generic_rig(320, 180)
VIEW = viewport(Extent(0, 0, 320, 180, 0, 0), 30000)
BARREL = np.array([-0.3, 0.1, 0.001, -0.002, 0])
RIGS = {
    "parallel": PARALLEL,
    "shifted": replace(PARALLEL, M2=camera_matrix(PARALLEL.focal_px, 180, 89.5)),
    "unmatched": replace(PARALLEL, M2=camera_matrix(380, 150, 95), D1=BARREL, D2=BARREL),
    "converged": replace(
        PARALLEL, R=cv2.Rodrigues(np.array([0.02, 0.2, -0.03]))[0], T=np.array([-1, 0.05, 0.1])
    ),
    "swapped": replace(PARALLEL, T=np.array([0.5, 0.02, 0])),
    "stacked": replace(PARALLEL, T=np.array([0.03, -1, 0])),
}


def seen_by(rig, points):
    left = cv2.projectPoints(points, np.zeros(3), np.zeros(3), rig.M1, rig.D1)[0]
    right = cv2.projectPoints(points, cv2.Rodrigues(rig.R)[0], rig.T, rig.M2, rig.D2)[0]
    return left[:, 0].T, right[:, 0].T


@pytest.mark.parametrize("rig", RIGS.values(), ids=RIGS)
def test_rows_line_up_and_disparity_gives_the_point(rig):
    points = np.random.default_rng(0).uniform([-2, -1, 8], [2, 1, 20], (50, 3))
    left, right = seen_by(rig, points)
    rectified = Rectification(rig, VIEW)
    (x, y), (u, v) = rectified.from_source(*left), rectified.from_source(*right, right=True)
    np.testing.assert_allclose(y, v, atol=1e-3)
    depth = rectified.fx * rectified.baseline / (x - u - rectified.disparity_at_infinity)
    found = rectified.rays(x, y) * depth[:, None] @ rectified.rotation.T
    np.testing.assert_allclose(found, points, atol=1e-3)
    np.testing.assert_allclose(rectified.to_source(x, y), left, atol=1e-3)


@pytest.mark.parametrize("rig", RIGS.values(), ids=RIGS)
def test_the_pictures_move_as_the_points_do_and_the_left_one_is_kept(rig):
    rectified = Rectification(rig, VIEW)
    columns, rows = np.meshgrid(np.arange(VIEW.width), np.arange(VIEW.height))
    spot = np.exp(-((columns - 60) ** 2 + (rows - 40) ** 2) / 18).astype(np.float32)
    for right, picture in enumerate(rectified.remap(spot, spot)):
        moments = cv2.moments(picture)
        expected = rectified.from_source(*VIEW.to_source(60, 40), right=bool(right))
        centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
        np.testing.assert_allclose(centre, expected, atol=0.1)
    x, y = rectified.from_source(*VIEW.to_source(columns[::8, ::8], rows[::8, ::8]))
    assert min(x.min(), y.min()) > -0.5
    assert x.max() < rectified.width and y.max() < rectified.height


@pytest.mark.parametrize("name", ["parallel", "shifted"])
def test_rectified_views_are_left_alone(name):
    rectified = Rectification(RIGS[name], VIEW)
    picture = np.zeros((VIEW.height, VIEW.width), np.uint8)
    assert all(view is picture for view in rectified.remap(picture, picture))
    assert (rectified.width, rectified.height) == (VIEW.width, VIEW.height)
    assert np.all(rectified.seen)


def test_swapped_cameras_stay_upright():
    rectified = Rectification(RIGS["swapped"], VIEW)
    assert rectified.baseline < 0
    np.testing.assert_allclose(rectified.rotation, np.eye(3), atol=0.05)


def test_one_camera_before_the_other_is_rejected():
    with pytest.raises(ClipRejected, match="in front of the other"):
        Rectification(replace(PARALLEL, T=np.array([0.1, 0, 1])), VIEW)


def write_rig(path, **changes):
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    for name, matrix in (vars(RIGS["converged"]) | changes).items():
        if matrix is not None:
            storage.write(name, matrix)
    storage.release()
    return path


@pytest.mark.parametrize("suffix", ["yml", "xml", "json"])
def test_opencv_files_are_read(tmp_path, suffix):
    rig = read_opencv_rig(write_rig(tmp_path / f"rig.{suffix}"), 640, 360)
    for name, matrix in vars(RIGS["converged"]).items():
        np.testing.assert_allclose(getattr(rig, name), matrix)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"M2": None}, "no matrix M2"),
        ({"M1": np.zeros((3, 3))}, "M1 is not a 3×3 camera matrix"),
        ({"D1": np.zeros(3)}, "D1 has 3 coefficients"),
        ({"R": 2 * np.eye(3)}, "R is not a rotation"),
        ({"T": np.zeros(3)}, "T is not"),
        ({"T": np.array([np.nan, 0, 0])}, "T is not finite"),
        ({"distortion_model": "equidistant"}, "fisheye .* .equidistant"),
        ({"fisheye_model": 1}, "fisheye"),
        ({"xi1": np.ones(1)}, "omnidirectional"),
        ({"D1": np.full((4, 1), 0.01)}, "what a fisheye calibration gives"),
        ({"image_width": 640, "image_height": 480}, "for 640×480 pixels"),
        ({"M1": np.array([[500.0, 9, 320], [0, 500, 180], [0, 0, 1]])}, "has a skew"),
    ],
)
def test_a_bad_entry_is_named(tmp_path, change, cause):
    with pytest.raises(ClipRejected, match=cause):
        read_opencv_rig(write_rig(tmp_path / "rig.yml", **change), 640, 360)


@pytest.mark.parametrize(
    "content",
    [None, b"", b"hello", b"a: [", b"%YAML:1.0\n---\n- 1", b"\xff\xfe\x00", b"M1: {a: 1}"],
)
def test_what_is_no_calibration_is_rejected(tmp_path, content):
    path = tmp_path / "rig.yml"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(ClipRejected, match="is unusable"):
        read_opencv_rig(path, 640, 360)


def test_other_names_a_stated_pinhole_model_and_a_stated_size_are_honoured(tmp_path):
    matrix, four = camera_matrix(1000, 639.5, 359.5), np.full(4, 0.01)
    stated = {"distortion_model": "radtan", "fisheye": 0, "imageSize": np.array([1280.0, 720])}
    path = write_rig(tmp_path / "a.yml", M1=None, M2=None, K1=matrix, K2=matrix, D1=four, **stated)
    rig = read_opencv_rig(path, 640, 360)
    np.testing.assert_allclose(rig.M2, camera_matrix(500, 319.5, 179.5))
    np.testing.assert_allclose(rig.D1, four)
