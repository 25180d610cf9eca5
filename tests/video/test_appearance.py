import numpy as np
import pytest
from support.videos import footage_of, pictures_of, scene, texture, write_video

SCENE = scene(12, 160, 96)


def framed(frames, rows=(0, 0), columns=(0, 0), level=0):
    return np.pad(frames, ((0, 0), rows, columns, (0, 0)), constant_values=level)


def extent_of(tmp_path, frames, **fields):
    path = write_video(tmp_path / "a.mp4", frames, options={"crf": "23"})
    extent = footage_of(path, **fields).extent
    return extent.x, extent.y, extent.width, extent.height


@pytest.mark.parametrize("level", [0, 16])
@pytest.mark.parametrize(
    ("rows", "columns"),
    [((13, 13), (0, 0)), ((0, 0), (150, 150)), ((20, 20), (22, 22)), ((10, 22), (0, 0))],
)
def test_bars_are_cropped(tmp_path, rows, columns, level):
    extent = extent_of(tmp_path, framed(SCENE, rows, columns, level))
    assert extent == (columns[0], rows[0], 160, 96)


def test_the_picture_inside_bars_is_the_clean_one_in_both_views(tmp_path):
    views = SCENE, scene(12, 160, 96, seed=1)
    barred = np.concatenate([framed(view, (16, 16), (8, 8)) for view in views], axis=2)
    footage = footage_of(write_video(tmp_path / "a.mp4", barred), layout="side-by-side")
    clean = write_video(tmp_path / "b.mp4", np.concatenate(views, axis=2))
    truth = pictures_of(footage_of(clean, layout="side-by-side"), stereo=True)
    assert (footage.width, footage.height) == (176, 128)
    assert np.abs(pictures_of(footage, stereo=True).astype(int) - truth).mean() < 2


def test_bars_around_a_fade_in_with_a_caption(tmp_path):
    frames = framed((SCENE * np.linspace(0, 1, 12)[:, None, None, None]).astype(np.uint8), (24, 24))
    frames[:, 130:134, 50:110:2] = 255
    assert extent_of(tmp_path, frames) == (0, 24, 160, 96)


def test_bars_around_a_picture_with_a_dark_sky(tmp_path):
    frames = SCENE.copy()
    frames[:, :40, :90] = 0
    assert extent_of(tmp_path, framed(frames, (16, 16))) == (0, 16, 160, 96)


def dark_scenes():
    y, x = np.mgrid[:96, :160]
    spotlight = np.clip(1.6 - np.hypot((x - 80) / 30, (y - 48) / 20), 0, 1)[..., None]
    yield (SCENE * spotlight).astype(np.uint8)
    yield SCENE // 16
    actor = np.zeros_like(SCENE)
    for number, frame in enumerate(actor):
        frame[30:66, 12 * number : 12 * number + 28] = 220
    yield actor
    waving = np.zeros_like(SCENE)
    waving[:, 30:66, 60:100] = 220
    yield waving
    night = SCENE.copy()
    night[:, :30] = 0
    yield night
    jumping = framed(SCENE[:, :56], (20, 20))
    for number, frame in enumerate(jumping):
        frame[7 * number : 7 * number + 14, 70:84] = 250
    yield jumping


@pytest.mark.parametrize("frames", list(dark_scenes()))
def test_a_dark_scene_is_not_bars(tmp_path, frames):
    assert extent_of(tmp_path, frames) == (0, 0, 160, 96)


@pytest.mark.parametrize(("level", "noise"), [(0, 0), (128, 0), (255, 0), (12, 2)])
def test_a_flat_clip_is_blank(tmp_path, level, noise):
    frames = np.random.default_rng(0).normal(level, noise, (12, 96, 160)).astype(np.uint8)
    assert footage_of(write_video(tmp_path / "a.mp4", frames)).blank


def test_a_still_scene_or_a_brief_small_actor_is_not_blank(tmp_path):
    assert not footage_of(write_video(tmp_path / "a.mp4", [texture(160, 96)] * 12)).blank
    frames = np.zeros((40, 96, 160), np.uint8)
    frames[33, 40:43, 40:43] = 120
    assert not footage_of(write_video(tmp_path / "b.mp4", frames)).blank
