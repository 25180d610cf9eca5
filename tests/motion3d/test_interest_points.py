import numpy as np
import pytest

from wildact.core.features import Extent
from wildact.features.motion3d import harris
from wildact.features.motion3d.detect import dense_points
from wildact.features.motion3d.maps import MotionMap
from wildact.features.motion3d.points import Points, PointsByFrame, read_points, write_points
from wildact.settings.defaults import defaults
from wildact.settings.stages import InterestPointSettings
from wildact.storage.artifact import Artifact
from wildact.video.viewport import Viewport

GRID = Viewport(Extent(0, 0, 80, 60, 0, 20), 80, 60)


def settings(**changes):
    return InterestPointSettings(**defaults()["interest_points"] | changes)


def bouncing_square(frame):
    """It goes right until frame 10, with its centre at (45, 30), and then comes back."""
    picture = np.zeros((60, 80), np.float32)
    left = 41 - 2 * abs(frame - 10)
    picture[26:34, left : left + 8] = 1
    return picture


def corners(detector, grey, parallax):
    layers = (harris.layer(n, grey(n), parallax(n)) for n in range(21))
    return [p for p in harris.harris_points(layers, GRID, settings(detector=detector)) if len(p.x)]


def at_the_bounce(points):
    return any(abs(p.frame - 10) <= 1 and np.hypot(p.x - 45, p.y - 30).min() < 7 for p in points)


@pytest.mark.parametrize("detector", ["harris3.5d", "harris4d"])
def test_harris_fires_at_a_reversal_and_never_on_a_still_scene(detector):
    def grey(n):
        return 200 * bouncing_square(n)

    def parallax(n):
        return 5 + 5 * bouncing_square(n)

    assert at_the_bounce(corners(detector, grey, parallax))
    assert not corners(detector, lambda _: grey(3), lambda _: parallax(3))


def test_harris_3_5d_sees_a_corner_that_only_depth_shows():
    found = corners("harris3.5d", lambda _: np.ones((60, 80)), lambda n: 5 + 5 * bouncing_square(n))
    assert at_the_bounce(found)


@pytest.mark.parametrize("size", [3, 4])
def test_the_response_equals_its_definition(size):
    gradients = np.random.default_rng(0).normal(size=(20, size, 9))
    tensors = gradients @ gradients.transpose(0, 2, 1)
    triangle = list(tensors[:, *np.triu_indices(size)].T)
    expected = np.linalg.det(tensors) - harris._K[size] * np.einsum("nii", tensors) ** size
    np.testing.assert_allclose(harris._response(triangle, size), expected)


def test_dense_points_lie_on_what_moves_and_keep_to_the_budget():
    speed = bouncing_square(10)
    maps = [MotionMap(n, np.zeros((60, 80, 3)), speed * n, speed) for n in range(2)]
    still, moving = dense_points(maps, GRID, settings(per_frame=5))
    assert len(still.x) == 0
    assert len(moving.x) == 5
    assert speed[moving.cells(GRID)].all()


def test_points_come_back_frame_by_frame(tmp_path):
    points = [Points(n, *np.full((2, n % 3), n, np.float32)) for n in range(600)]
    write_points(Artifact(tmp_path / "points.parquet"), points)
    lookup = PointsByFrame(read_points(tmp_path / "points.parquet"))
    assert lookup.get(3) is None
    assert [lookup.get(n).x.tolist() for n in (4, 599)] == [[4], [599, 599]]
    assert lookup.get(700) is None


def test_a_frame_with_everything_at_infinity_has_flat_depth():
    _, channels = harris.layer(0, np.ones((4, 6), np.uint8), np.zeros((4, 6), np.float32))
    assert not channels[..., 1].any()
