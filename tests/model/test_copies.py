import cv2
import numpy as np
import pytest
from support.videos import footage_of, texture, write_video

from wildact.core.clip import Clip, Source
from wildact.dataset.leakage import separate_copies
from wildact.model import copies
from wildact.video.thumbnails import Thumbnails, take_thumbnails


def take(seed, frames=60):
    """A small animal that wanders, always under the same fixed camera."""
    rng = np.random.default_rng(seed)
    headings = rng.uniform(0, 7) + np.cumsum(rng.normal(0, 0.3, frames))
    path = np.array([80, 60]) + np.cumsum(np.c_[np.cos(headings), np.sin(headings)], axis=0)
    arena = texture(160, 120, grain=16)
    return [
        cv2.circle(arena.copy(), np.rint(place).astype(int), 7, (0, 0, 0), -1) for place in path
    ]


def found_among(paths):
    pieces = [take_thumbnails(footage_of(path)) for path in paths]
    return copies.find_copies(len(pieces), pieces.__getitem__, list(map(str, paths)))


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("takes")
    return [write_video(folder / f"{seed}.mp4", take(seed), 30) for seed in range(12)]


CHANGES = {
    "another container": (lambda frames: frames, 30, {}),
    "coarser": (lambda frames: frames, 30, {"options": {"crf": "28"}}),
    "larger": (lambda frames: [cv2.resize(frame, (320, 180)) for frame in frames], 30, {}),
    "half the rate": (lambda frames: frames[::2], 15, {}),
    "cut at both ends": (lambda frames: frames[7:-9], 30, {}),
    "darker": (lambda frames: [frame - frame // 5 for frame in frames], 30, {}),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_copy_is_found_and_other_takes_are_not(takes, tmp_path, change):
    edit, fps, encoding = CHANGES[change]
    copy = write_video(tmp_path / "copy.mkv", edit(take(3)), fps, **encoding)
    assert found_among([*takes, copy]) == [(3, 12)]


def test_a_camera_that_settles_alike_in_every_take_joins_none(tmp_path):
    gains = np.minimum(0.4 + np.arange(60) / 30, 1)[:, None, None, None]
    settling = ((gains * take(seed)).astype(np.uint8) for seed in range(4))
    assert (
        found_among([write_video(tmp_path / f"{n}.mp4", f, 30) for n, f in enumerate(settling)])
        == []
    )


def test_the_comparisons_grow_with_the_clips_even_when_all_are_copies(takes, monkeypatch):
    original, rng = take_thumbnails(footage_of(takes[0])), np.random.default_rng(0)
    noises = rng.integers(2, size=(300, *original.pictures.shape), dtype=np.uint8)
    pieces = [Thumbnails(original.times, original.pictures + noise) for noise in noises]
    compared = []
    monkeypatch.setattr(copies, "_agreement", lambda *pair: compared.append(pair) or 1)
    pairs = copies.find_copies(300, pieces.__getitem__, list(map(str, range(300))))
    assert len({piece for pair in pairs for piece in pair}) == 300 and len(compared) < 300


def test_copies_of_a_test_clip_are_not_trained_on_and_others_share_a_group():
    splits = {"a": "test", "b": "train", "c": "train", "d": "train", "e": "train"}
    a, b, c, d, e = (Clip(name, Source(name), name, "x", split) for name, split in splits.items())
    kept, left_out = separate_copies([a, b, c, d, e], [(a, b), (b, c), (d, e)], [])
    assert {clip.id: clip.group for clip in kept} == {"a": "a", "d": "d", "e": "d"}
    assert list(left_out) == ["b", "c"] and "test clip a" in left_out["c"]
