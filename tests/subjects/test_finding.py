"""On rendered animals."""

import numpy as np
import pytest
from scipy.ndimage import label
from support.animals import film, walk
from support.videos import footage_of, texture, write_video

from wildact.poses.body import as_complex
from wildact.storage.artifact import Artifact
from wildact.storage.subjects import read_subjects, write_subjects
from wildact.subjects.contrast import parts
from wildact.subjects.finding import find_subjects
from wildact.subjects.linking import linked

COUNT = 120
CIRCLING = walk(COUNT, 3, turn=0.07, speed=2.5)


@pytest.fixture
def found(tmp_path):
    def find(frames, count=None, **fields):
        footage = footage_of(write_video(tmp_path / "v.mp4", frames), **fields)
        return find_subjects(footage, len(frames), count)

    return find


def errors(subjects, *walks):
    """(walks, T): how far each animal is from the subject that follows it best."""
    true = np.array([places[subjects.frames] for places, _ in walks])
    gaps = np.nan_to_num(np.abs(true[:, None] - as_complex(subjects.centres)), nan=99)
    return gaps[np.arange(len(walks)), gaps.mean(axis=2).argmin(axis=1)]


@pytest.mark.parametrize("colour", [20, 245])
def test_a_dark_or_light_animal_and_its_heading(found, colour):
    subjects = found(film(CIRCLING, colour=colour))
    assert subjects.names == ["1"]
    assert errors(subjects, CIRCLING).max() < 2
    assert np.cos(subjects.headings[0] - CIRCLING[1]).min() > 0.95
    assert subjects.size == pytest.approx(28, rel=0.15)


def test_an_animal_that_mostly_rests_is_no_background(found):
    resting = walk(COUNT, 1, speed=3.0 * (np.arange(COUNT) >= 100))
    assert errors(found(film(resting)), resting).max() < 3


def test_changing_light_and_a_shadow_are_no_subjects(found):
    shadow = film((CIRCLING[0] + 9 + 9j, CIRCLING[1]), colour=118)
    light = (
        0.75
        + 0.5 * np.linspace(0, 1, COUNT)[:, None, None, None] * np.linspace(0.5, 1, 200)[:, None]
    )
    subjects = found((np.minimum(film(CIRCLING), shadow) * light).astype(np.uint8))
    assert subjects.names == ["1"]
    assert np.quantile(errors(subjects, CIRCLING), 0.95) < 3


def test_two_that_brush_past_each_other_keep_their_names(found):
    along = np.linspace(20, 180, COUNT)
    pair = (along + 95j, 0 * along), (200 - along + 107j, 0 * along + np.pi)
    subjects = found(film(*pair))
    assert len(subjects.names) == 2
    assert errors(subjects, *pair).max() < 5


def test_an_animal_that_has_left_is_not_seen(found):
    places = np.where((np.arange(COUNT) // 30) == 2, np.nan, CIRCLING[0])
    assert (found(film((places, CIRCLING[1]))).seen[0] == ~np.isnan(places)).all()


def test_a_short_still_span_borrows_the_background_of_its_file(found):
    pausing = walk(COUNT, 3, turn=0.07, speed=2.5 * (np.arange(COUNT) // 10 != 4))
    subjects = found(film(pausing), start=42 / 15, end=46 / 15)
    assert len(subjects.frames) == 4
    assert errors(subjects, pausing).max() < 2


def test_a_crop_sees_its_own_arena_in_the_whole_pictures_pixels(found):
    other = walk(COUNT, 5, turn=-0.07, speed=2.5)
    subjects = found(np.concatenate([film(other), film(CIRCLING)], axis=2), crop=(200, 0, 200, 200))
    assert subjects.names == ["1"]
    assert errors(subjects, (CIRCLING[0] + 200, None)).max() < 2


def test_a_moving_camera_has_no_subjects(found):
    scenery = texture(500, 200)
    assert not found([scenery[:, 2 * n : 2 * n + 200] for n in range(COUNT)]).names


def test_chunks_are_linked_and_stored(found, tmp_path):
    pair = walk(COUNT, 3, 0.1, start=60 + 60j), walk(COUNT, 4, 0.1, start=140 + 140j)
    whole = found(film(*pair), 2)
    first, second = whole.during(range(70)), whole.during(range(50, COUNT))
    for values in second.arrays.values():
        values[:] = values[::-1].copy()
    pieces = zip(linked([first, second]), (range(60), range(60, COUNT)), strict=True)
    write_subjects(Artifact(tmp_path / "s.parquet"), (own.during(frames) for own, frames in pieces))
    for name, values in read_subjects(tmp_path / "s.parquet").arrays.items():
        np.testing.assert_array_equal(values, whole.arrays[name])


@pytest.mark.parametrize("seed", range(5))
def test_parts_are_scipys_connected_components(seed):
    mask = np.pad(np.random.default_rng(seed).random((20, 30)) < 0.3, seed)
    labels, count = label(mask, np.ones((3, 3)))
    expected = (np.argwhere(labels == n)[:, ::-1].tolist() for n in range(1, count + 1))
    assert sorted(p.tolist() for p in parts(mask, 3)) == sorted(p for p in expected if len(p) >= 3)
