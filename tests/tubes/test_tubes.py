import numpy as np
import pytest
from support.videos import footage_of, texture, write_video

from wildact.core.regions import box_iou
from wildact.regions.tubes import propose as tubes
from wildact.regions.tubes.following import enclose, follow
from wildact.settings.defaults import defaults
from wildact.settings.stages import TrackSettings, TubeSettings, WorkingSettings

WORKING = WorkingSettings(pixels=240 * 180, fps=15)
WIDTH, HEIGHT = 240, 180


def propose(tmp_path, frames, fps=15):
    footage = footage_of(write_video(tmp_path / "clip.mp4", frames, fps), working=WORKING)
    settings = TubeSettings(**defaults()["tubes"]), TrackSettings(**defaults()["tracks"])
    regions = tubes.propose(footage, WORKING, *settings)
    assert len(regions) and np.isfinite(regions.boxes).all() and (regions.boxes[..., 2:] > 0).all()
    assert ((regions.prior >= 0) & (regions.prior <= 1)).all()
    far = regions.boxes[..., :2] + regions.boxes[..., 2:]
    assert (regions.boxes >= 0).all() and (far <= np.add(frames[0].shape[1::-1], 0.01)).all()
    return regions


def film(*actors, pan=0):
    """Textured blocks at (T, 4) boxes, before a background that slides by `pan` a frame."""
    count = len(actors[0])
    background = texture(WIDTH + pan * count, HEIGHT, grain=4)
    frames = np.stack([background[:, pan * time :][:, :WIDTH] for time in range(count)])
    for seed, boxes in enumerate(actors, 1):
        for frame, (x, y, width, height) in zip(frames, boxes, strict=True):
            frame[y : y + height, x : x + width] = texture(width, height, seed, grain=4)
    return frames


def walk(xs, y=50, width=44, height=90):
    return np.array([[x, y, width, height] for x in np.asarray(xs, int)])


def overlaps(regions, truth):
    return box_iou(regions.at(np.arange(len(truth))), truth).mean(axis=1)


@pytest.mark.parametrize(("pan", "speed"), [(0, 4), (3, 2), (4, 0)])
def test_the_likeliest_tube_follows_the_actor_whatever_the_camera_does(tmp_path, pan, speed):
    truth = walk(70 + speed * np.arange(20))
    regions = propose(tmp_path, film(truth, pan=pan))
    assert overlaps(regions, truth)[regions.prior.argmax()] > 0.5
    assert overlaps(regions, truth).max() > 0.65


def test_an_actor_who_pauses_is_kept(tmp_path):
    truth = walk(60 + 4 * np.r_[0:8, [8] * 14, 8:16])
    regions = propose(tmp_path, film(truth))
    assert box_iou(regions.at(np.arange(30))[regions.prior.argmax()], truth).min() > 0.4


def test_each_of_two_actors_gets_a_tube(tmp_path):
    first, second = walk(20 + 2 * np.arange(16)), walk(190 - 2 * np.arange(16), 80, 36, 60)
    regions = propose(tmp_path, film(first, second))
    assert min(overlaps(regions, first).max(), overlaps(regions, second).max()) > 0.55


def test_a_long_clip_is_traced_in_stretches_without_a_break(tmp_path, monkeypatch):
    truth = walk(30 + 3 * np.arange(40))
    whole = propose(tmp_path, film(truth))
    monkeypatch.setattr(tubes, "_STRETCH", 7)
    pieced = propose(tmp_path, film(truth))
    np.testing.assert_array_equal(pieced.frames, whole.frames)
    assert box_iou(pieced.boxes[1], whole.boxes[1]).min() > 0.7


@pytest.mark.parametrize(
    ("width", "height", "count", "fps"),
    [(32, 24, 10, 60), (90, 160, 6, 15), (320, 16, 6, 15), (64, 48, 1, 15), (64, 48, 4, 1)],
)
def test_a_still_clip_of_any_shape_gets_a_central_region(tmp_path, width, height, count, fps):
    regions = propose(tmp_path, [texture(width, height)] * count, fps)
    x, y, box_width, box_height = regions.boxes[regions.prior.argmax(), 0]
    assert x < width / 2 < x + box_width and y < height / 2 < y + box_height


def test_the_path_ignores_a_brief_flash():
    maps = np.zeros((9, 60, 80), np.float32)
    maps[:, 25:36, 10:21] = 1
    maps[4, 25:36, 60:71] = 5
    np.testing.assert_allclose(follow(maps, None), np.tile([15, 30], (9, 1)), atol=2)


def test_a_box_holds_exactly_what_exceeds_the_threshold():
    levels = np.zeros((1, 40, 50), np.float32)
    levels[0, 5:35, 10:30] = 0.2
    levels[0, 8:16, 12:22] = 1
    boxes = [enclose(levels, np.array([[16, 12]]), level)[0].tolist() for level in (0.1, 0.5)]
    assert boxes == [[10, 5, 30, 35], [12, 8, 22, 16]]


def test_two_who_move_side_by_side_do_not_share_every_tube(tmp_path):
    sway = 3 * np.sin(np.arange(16))
    first, second = walk(50 + sway), walk(122 - sway)
    regions = propose(tmp_path, film(first, second))
    assert min(overlaps(regions, first).max(), overlaps(regions, second).max()) > 0.6
