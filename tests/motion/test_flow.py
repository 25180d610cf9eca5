import cv2
import numpy as np
import pytest
from support.videos import texture

from wildact.motion import dense
from wildact.motion.camera import camera_flow, fit_camera
from wildact.motion.dense import dense_flow
from wildact.motion.flow import flow_steps
from wildact.motion.stillness import changed_box
from wildact.video.frames import Frame

WIDTH, HEIGHT = 160, 120
QUALITIES = ["coarse", "medium", "sharp", "fine"]


def grey(width=WIDTH, height=HEIGHT, seed=0):
    return np.ascontiguousarray(texture(width, height, seed, grain=5)[..., 0])


def random_camera(rng):
    corners = np.float32([[0, 0], [WIDTH, 0], [WIDTH, HEIGHT], [0, HEIGHT]])
    moved = corners + rng.uniform(-4, 4, 2) + rng.uniform(-0.8, 0.8, (4, 2))
    return cv2.getPerspectiveTransform(corners, moved.astype(np.float32))


@pytest.mark.parametrize("quality", QUALITIES)
def test_flow_finds_a_known_shift(quality):
    first = grey()
    flow = dense_flow(first, np.roll(first, (-2, 3), axis=(0, 1)), quality)
    assert np.median(np.linalg.norm(flow - [3, -2], axis=2)) < 0.3


@pytest.mark.parametrize("quality", QUALITIES)
@pytest.mark.parametrize("shape", [(1, 1), (24, 32), (13, 701), (701, 13), (48, 1600)])
def test_blank_pictures_of_any_shape_do_not_move(shape, quality):
    blank = np.zeros(shape, np.uint8)
    [step] = flow_steps([Frame(0, 0, blank), Frame(1, 0.1, blank)], quality)
    np.testing.assert_allclose(step.residual, np.zeros((*shape, 2)), atol=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_camera_is_found_behind_an_actor_who_fills_most_of_the_picture(seed):
    rng = np.random.default_rng(seed)
    truth = camera_flow(random_camera(rng), HEIGHT, WIDTH)
    flow = truth + rng.normal(0, 0.05, truth.shape).astype(np.float32)
    actor = np.s_[18:, 28:132]
    assert flow[actor].size > 0.55 * flow.size
    flow[actor] += np.float32([4, -3])
    found = camera_flow(fit_camera(flow, grey()), HEIGHT, WIDTH)
    assert np.abs(found - truth).mean() < 0.1


def test_flat_areas_do_not_outvote_the_background():
    picture = grey()
    picture[:, 50:] = 128
    flow = np.zeros((HEIGHT, WIDTH, 2), np.float32)
    flow[:, :50], flow[:, 50:] = (1, 0), (-6, 5)
    found = camera_flow(fit_camera(flow, picture), HEIGHT, WIDTH)
    np.testing.assert_allclose(found[:, :50], flow[:, :50], atol=0.05)


def test_a_pan_leaves_only_the_actors_motion():
    frames = []
    for number, time in enumerate([0, 0.1, 0.3]):
        picture = np.roll(grey(), -2 * number, axis=1)
        picture[40 + number : 90 + number, 60:100] = grey(40, 50, seed=1)
        frames.append(Frame(number, time, picture))
    steps = list(flow_steps(frames))
    assert [step.seconds for step in steps] == pytest.approx([0.1, 0.2])
    for step in steps:
        np.testing.assert_allclose(step.residual[52:80, 70:90].mean((0, 1)), [2, 1], atol=0.2)
        assert np.median(np.abs(step.residual[:25])) < 0.1


def test_one_frame_has_no_step():
    assert not list(flow_steps([Frame(0, 0, grey())]))


def with_block(background, x):
    picture = background.copy()
    picture[40:64, x : x + 24] = grey(24, 24, seed=1)
    return picture


def test_a_fixed_camera_needs_flow_only_where_the_picture_changes():
    frames = [Frame(n, n / 10, with_block(grey(320, 240), x)) for n, x in enumerate([60, 63, 63])]
    moving, resting = flow_steps(frames, "sharp", skip_still=True)
    np.testing.assert_allclose(moving.residual[44:60, 66:80].mean((0, 1)), [3, 0], atol=0.2)
    assert not moving.flow[120:].any() and not resting.flow.any()


@pytest.mark.parametrize("blank", [False, True])
def test_a_pan_is_not_taken_for_a_fixed_camera(blank):
    first = with_block(np.full((240, 320), 90, np.uint8) if blank else grey(320, 240), 60)
    assert changed_box(first, np.roll(first, 2, axis=1)) is None


@pytest.mark.parametrize("quality", QUALITIES)
@pytest.mark.parametrize("size", [(32, 16), (64, 48), (48, 160), (WIDTH, HEIGHT)])
def test_flow_does_not_depend_on_what_was_measured_before(quality, size):
    first, other = grey(*size), grey(*size, seed=1)
    dense._search.cache_clear()
    fresh = dense_flow(first, np.roll(first, 2, axis=1), quality)
    dense_flow(other, np.roll(other, -3, axis=0), quality)
    np.testing.assert_array_equal(dense_flow(first, np.roll(first, 2, axis=1), quality), fresh)
