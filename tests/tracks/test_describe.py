from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.videos import footage_of, texture, write_frames, write_video

from wildact.core.features import LocalFeatures
from wildact.features.tracks.describe import CHANNELS, describe, mirror
from wildact.features.tracks.descriptor import mirrored_vectors, quarter_turned_vectors, travel
from wildact.features.tracks.turned import turned_vectors
from wildact.settings.defaults import defaults
from wildact.settings.stages import TrackSettings, WorkingSettings

WORKING = WorkingSettings(pixels=128 * 96, fps=15)
SETTINGS = TrackSettings(**defaults()["tracks"])
START, SIDE = np.array([30, 30]), 32


def film(velocity, pan=0, fps=15, seconds=0.8, zoom=1):
    """A block that moves against a background; speeds are in pixels a second at 128 x 96."""
    background, block = texture(800, 384, 0, grain=20), texture(4 * SIDE, 4 * SIDE, 1, grain=20)
    frames = []
    for time in np.arange(round(seconds * fps) + 1) / fps:
        world = background.copy()
        x, y = np.rint(4 * (START + np.multiply(velocity, time))).astype(int)
        world[y : y + 4 * SIDE, x : x + 4 * SIDE] = block
        seen = world[:, round(4 * pan * time) :][:, :512]
        frames.append(cv2.resize(seen, (128 * zoom, 96 * zoom), interpolation=cv2.INTER_AREA))
    return np.array(frames)


@pytest.fixture
def described(tmp_path_factory):
    def run(frames, fps=15):
        folder = write_frames(tmp_path_factory.mktemp("clip"), frames, ".bmp")
        footage = footage_of(folder, working=WORKING, fps=fps)
        return LocalFeatures.concatenate(list(describe(footage, WORKING, SETTINGS))), footage

    return run


def channels(features):
    parts = np.split(features.vector.astype(float), np.cumsum(list(CHANNELS.values()))[:-1], 1)
    return dict(zip(CHANNELS, parts, strict=True))


def distance(first, second, name):
    return np.linalg.norm(channels(first)[name].mean(0) - channels(second)[name].mean(0))


@pytest.mark.parametrize("pan", [0, 45])
def test_tracks_lie_on_the_actor_and_show_its_motion_against_the_background(described, pan):
    features, _ = described(film((45, 0), pan=pan, zoom=2))
    centre = 2 * (START + SIDE / 2 + np.outer(features.frame / 15, [45 - pan, 0]))
    offsets = np.abs(np.column_stack([features.x, features.y]) - centre)
    assert np.mean(offsets.max(axis=1) < SIDE + 12) > 0.9
    flow = channels(features)["flow"].reshape(-1, 9).sum(axis=0)
    assert flow[:8].argmax() == 0
    across, down = np.median(channels(features)["shape"].reshape(-1, 2), axis=0) - 128
    assert across > 10 and abs(down) <= 1


@pytest.mark.parametrize(("fps", "zoom"), [(10, 1), (25, 1), (60, 1), (15, 3)])
def test_rate_and_resolution_matter_far_less_than_the_motion(described, fps, zoom):
    reference, _ = described(film((45, 15)))
    same, _ = described(film((45, 15), fps=fps, zoom=zoom), fps)
    other, _ = described(film((15, 35)))
    for name in ("shape", "flow"):
        assert distance(reference, same, name) < 0.25 * distance(reference, other, name)


def test_mirror_gives_the_features_of_the_flipped_clip(described):
    frames = film((45, 15))
    features, footage = described(frames)
    flipped, _ = described(frames[:, :, ::-1])
    mirrored = mirror(features, footage.extent)
    assert mirrored.x.mean() == pytest.approx(flipped.x.mean(), abs=1)
    for name in CHANNELS:
        assert distance(mirrored, flipped, name) < 0.5 * distance(features, flipped, name)
    restored = mirror(mirrored, footage.extent)
    np.testing.assert_array_equal(restored.vector, features.vector)
    np.testing.assert_allclose(restored.x, features.x, atol=1e-4)


def test_a_turned_clip_gives_the_same_turned_tracks(described):
    frames = film((45, 15))[:, :, :96]
    (features, _), (turned, _) = described(frames), described(np.rot90(frames, -1, (1, 2)))
    expected = replace(features, vector=quarter_turned_vectors(features.vector))
    for name in CHANNELS:
        assert distance(expected, turned, name) < 0.5 * distance(features, turned, name)
    x, y = travel(features.vector).T
    clear = (np.abs(x) != np.abs(y)) & (x * y != 0)
    for other in (expected.vector, mirrored_vectors(features.vector)):
        assert (turned_vectors(other) == turned_vectors(features.vector))[clear].all()
    assert clear.mean() > 0.5


def test_a_still_clip_has_appearance_and_no_motion(described):
    features, _ = described(film((0, 0)))
    parts = channels(features)
    assert len(features) > 30
    assert parts["gradient"].any(axis=1).all()
    assert (parts["shape"] == 128).all()
    assert not parts["flow"].reshape(-1, 9)[:, :8].any()


@pytest.mark.parametrize(
    ("width", "height", "fps"),
    [(32, 24, 15), (51, 133, 60), (400, 16, 30), (64, 48, 1000), (64, 48, 0.5)],
)
def test_ten_frames_of_any_shape_and_rate_give_features(described, width, height, fps):
    picture = texture(width, height)
    features, _ = described([np.roll(picture, n, axis=1) for n in range(10)], fps)
    assert len(features) and features.vector.shape[1] == sum(CHANNELS.values())
    assert features.vector.dtype == np.uint8
    assert np.all((features.x > -1) & (features.x < width))
    assert np.all((features.y > -1) & (features.y < height))
    assert np.all((features.frame >= 0) & (features.frame < 10))


def test_a_part_of_a_file_keeps_its_frame_numbers_and_repeats_exactly(tmp_path):
    video = write_video(tmp_path / "clip.mp4", film((30, 0), seconds=1.6))
    footage = footage_of(video, working=WORKING, start=0.8)
    first, second = (
        LocalFeatures.concatenate(list(describe(footage, WORKING, SETTINGS))) for _ in range(2)
    )
    assert 12 <= first.frame.min() < first.frame.max() <= 24
    np.testing.assert_array_equal(first.vector, second.vector)
