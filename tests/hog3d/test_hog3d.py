from itertools import count, islice, product

import numpy as np
import pytest
from support.videos import WORKING, footage_of, scene, texture, write_video

from wildact.core.features import Extent, LocalFeatures
from wildact.features.hog3d import describe, describe_frames, mirror
from wildact.features.hog3d_cells import FACES, LEVELS, NOISE_FLOOR
from wildact.features.hog3d_lattice import corner_pairs, plan_lattices, smoothed
from wildact.settings.defaults import defaults
from wildact.settings.stages import Hog3dSettings
from wildact.video.frames import Frame

FPS = 15
PLAIN = {"stabilise": False, "still_weight": 1, "sample_share": None}


def settings(**changes):
    return Hog3dSettings(**defaults()["hog3d"] | changes)


def stream(pictures, options, width, height):
    frames = (Frame(n, n / FPS, np.ascontiguousarray(one)) for n, one in enumerate(pictures))
    return describe_frames(frames, plan_lattices(width, height, options), FPS, options)


def features_of(pictures, **changes):
    height, width = pictures[0].shape
    return LocalFeatures.concatenate(list(stream(pictures, settings(**changes), width, height)))


def slow_descriptor(cuboid, time_weight):
    """One descriptor from its (steps + 1, 13, 13) corners, a sub-block at a time."""
    steps = len(cuboid) - 1
    cells = np.zeros((3, 4, 4, 20))
    for t, y, x in product(range(steps), range(12), range(12)):
        block = cuboid[t : t + 2, y : y + 2, x : x + 2].astype(float)
        gradient = np.array([np.diff(block, axis=axis).mean() for axis in (2, 1, 0)])
        gradient[2] *= time_weight
        if length := np.linalg.norm(gradient):
            votes = np.maximum(FACES @ gradient / length - 5**0.5 / 3, 0)
            cells[3 * t // steps, y // 3, x // 3] += length * votes / votes.sum()
    cells /= 9 * steps / 3
    return LEVELS * (cells / (np.linalg.norm(cells, axis=3, keepdims=True) + NOISE_FLOOR)).ravel()


def still_part(features):
    """Each histogram's votes that playing it backward would leave in place."""
    cells = features.vector.reshape(len(features), -1, 20)
    backward = (FACES * (1, 1, -1) @ FACES.T).argmax(axis=1)
    return np.minimum(cells, cells[..., backward]).sum() / cells.sum()


@pytest.mark.parametrize(("stride", "cell_frames"), [(1, 1), (2, 2), (3, 3)])
def test_shared_cells_match_a_direct_computation(stride, cell_frames):
    pictures = scene(11, 97, 71)[..., 1]
    options = settings(
        **PLAIN, smallest_px=20, stride_cells=stride, stride_frames=1, cell_frames=[cell_frames]
    )
    chunks = list(stream(pictures, options, 97, 71))
    length = 3 * cell_frames
    assert len(chunks) == 11 - length

    lattices = plan_lattices(97, 71, options)
    smooth = [smoothed(picture, lattices[0]) for picture in pictures]
    pyramids = [corner_pairs(one, one, np.eye(3), lattices) for one in smooth]
    rng, first_row = np.random.default_rng(0), 0
    for scale, lattice in enumerate(lattices):
        start, place = rng.integers(len(chunks)), rng.integers(len(lattice.x))
        top, left = 3 * stride * np.array(divmod(place, len(np.unique(lattice.x))))
        volume = np.array([pyramid[scale][0] for pyramid in pyramids[start : start + length + 1]])
        cuboid = volume[:, top : top + 13, left : left + 13]
        expected = slow_descriptor(cuboid, lattice.sub_block_px * FPS / options.speed_px)
        found = chunks[start].take([first_row + place])
        np.testing.assert_allclose(found.vector[0], expected, atol=0.6)
        assert found.frame[0] == start + length // 2
        first_row += len(lattice.x)
    assert len(lattices) == 4
    assert first_row == len(chunks[0])


def test_each_scale_samples_the_picture_where_its_cuboids_are_said_to_be():
    y, x = np.mgrid[:121, :203].astype(np.float32)
    lattices = plan_lattices(203, 121, settings(stride_cells=2))
    for coordinate, name in ((x, "x"), (y, "y")):
        pairs = corner_pairs(coordinate, coordinate, np.eye(3), lattices)
        for lattice, pair in zip(lattices, pairs, strict=True):
            for corners in pair:
                centres = corners[6:-6:6, 6:-6:6].ravel()
                np.testing.assert_allclose(centres, getattr(lattice, name), atol=0.05)


@pytest.mark.parametrize(("width", "height", "stride"), [(96, 64, 1), (101, 67, 2), (50, 93, 3)])
def test_mirror_gives_the_features_of_the_flipped_clip(width, height, stride):
    pictures = scene(8, width, height)[..., 0]
    options = PLAIN | {"still_weight": 0.3, "stride_cells": stride}
    mirrored = mirror(features_of(pictures, **options), Extent(0, 0, width, height, 0, 7))
    flipped = features_of(pictures[:, :, ::-1], **options)
    places = [np.column_stack([one.frame, one.x, one.y]) for one in (mirrored, flipped)]
    together = np.abs(places[0][:, None] - places[1]).max(axis=2) < 1e-3
    for vector, candidates in zip(mirrored.vector.astype(int), together, strict=True):
        assert np.abs(flipped.vector[candidates] - vector).max(axis=1).min() <= 1


def test_stabilising_makes_a_pan_look_still():
    backdrop = texture(260, 120)[..., 0]
    pan = [backdrop[:, 3 * n : 3 * n + 200] for n in range(7)]
    assert still_part(features_of(pan, **PLAIN)) < 0.5
    assert still_part(features_of(pan, **PLAIN | {"stabilise": True})) > 0.9


def test_sampling_keeps_whole_descriptors_and_favours_what_moves():
    pictures = np.repeat(texture(240, 120)[None, ..., 0], 7, axis=0)
    for n, picture in enumerate(pictures):
        picture[40:80, 20 + 2 * n : 50 + 2 * n] = texture(30, 40, seed=1)[..., 0]
    dense = features_of(pictures, sample_share=None)
    sampled = features_of(pictures, sample_share=0.1)
    assert 0 < len(sampled) <= 0.1 * len(dense) + 1
    assert np.mean(sampled.x < 90) > 0.9 > 0.4 > np.mean(dense.x < 90)
    rows = {(x, y, v.tobytes()) for x, y, v in zip(dense.x, dense.y, dense.vector, strict=True)}
    for x, y, vector in zip(sampled.x, sampled.y, sampled.vector, strict=True):
        assert (x, y, vector.tobytes()) in rows


def test_a_still_picture_is_sampled_evenly():
    found = features_of([texture(240, 120)[..., 0]] * 7, sample_share=0.25)
    assert np.mean(found.x < 120) == pytest.approx(0.5, abs=0.05)
    assert np.mean(found.y < 59.5) == pytest.approx(0.5, abs=0.1)


def test_temporal_scales_and_strides_decide_the_frames():
    found = features_of(scene(12)[..., 0], **PLAIN, cell_frames=[1, 3], stride_frames=4)
    assert set(found.frame) == {1, 5, 9} | {4}


@pytest.mark.parametrize("frames", [1, 2, 3, 6, 7])
@pytest.mark.parametrize("size", [(32, 24), (13, 200), (9, 7), (64, 48)])
def test_short_small_and_blank_clips_give_features(frames, size):
    moving = scene(frames, *size)[..., 0]
    for pictures in (moving, np.zeros_like(moving)):
        found = features_of(pictures)
        assert len(found) > 0
        assert found.vector.shape[1] == 960
        assert found.vector.max() <= LEVELS
        assert ((found.x >= 0) & (found.x < size[0]) & (found.y >= 0) & (found.y < size[1])).all()
        assert ((found.frame >= 0) & (found.frame < frames)).all()


def test_frames_are_read_only_as_they_are_needed():
    numbers, picture = count(), texture(64, 48)[..., 0]
    endless = (np.roll(picture, n, axis=1) for n in numbers)
    chunks = list(islice(stream(endless, settings(cell_frames=[2], stride_frames=1), 64, 48), 5))
    assert len(chunks) == 5
    assert next(numbers) == 11


def test_features_are_placed_in_the_source(tmp_path):
    video = write_video(tmp_path / "large.mp4", scene(40, 384, 256), fps=30)
    footage = footage_of(video, start=0.5)
    found = LocalFeatures.concatenate(list(describe(footage, WORKING, settings(**PLAIN))))
    assert (found.vector.dtype, found.x.dtype, found.frame.dtype) == ("uint8", "float32", "int32")
    assert (found.x.mean(), found.y.mean()) == pytest.approx((191.5, 127.5), abs=0.01)
    assert 15 < found.frame.min() < found.frame.max() < 39
