from itertools import product

import cv2
import numpy as np
import pytest
from sklearn.cluster import MeanShift

from wildact.core.regions import box_iou
from wildact.regions.objectness import cues
from wildact.regions.objectness.linking import JUMP_COST, link, smooth
from wildact.regions.objectness.mean_shift import estimate_bandwidth, find_modes
from wildact.regions.objectness.scoring import Detections
from wildact.regions.objectness.windows import Windows, distinct_best

THING = np.array([72, 24, 24, 48])


@pytest.fixture(scope="module")
def windows():
    return Windows(128, 96)


def crop(picture, box):
    x, y, width, height = box.astype(int)
    return picture[y : y + height, x : x + width]


def picture_of_a_thing():
    picture = np.full((96, 128, 3), (60, 120, 70), np.uint8)
    crop(picture, THING)[:] = (230, 60, 50)
    return picture + np.random.default_rng(0).integers(0, 4, picture.shape, np.uint8)


@pytest.mark.parametrize("size", [(128, 96), (37, 61), (200, 5), (1, 1)])
def test_tables_give_the_sums_over_every_rectangle(size):
    rng = np.random.default_rng(0)
    labels = rng.integers(5, size=size[::-1])
    windows = Windows(*size)
    for rectangles in (windows.whole, windows.surround, windows.core):
        some = rectangles.take(rng.integers(len(rectangles.areas), size=40))
        counts, sums = some.sums(windows.count_table(labels)), some.sums(windows.sum_table(labels))
        for box, area, count, total in zip(some.boxes, some.areas, counts, sums, strict=True):
            inside = crop(labels, box)
            assert (area, total) == (inside.size, inside.sum())
            np.testing.assert_array_equal(count, np.bincount(inside.ravel(), minlength=len(count)))
    assert (windows.core.areas < windows.whole.areas).all()
    assert (windows.whole.areas <= windows.surround.areas).all()


def test_some_window_fits_any_box_of_a_fair_size(windows):
    rng = np.random.default_rng(0)
    sizes = rng.uniform(18, 90, (100, 2))
    for box in np.hstack([rng.uniform(0, (128, 96) - sizes), sizes]):
        assert box_iou(windows.whole.boxes, box).max() > 0.6


def test_suppression_matches_opencv(windows):
    boxes = windows.whole.boxes[::7]
    scores = np.random.default_rng(0).random(len(boxes), np.float32)
    expected = cv2.dnn.NMSBoxes(boxes.astype(float), scores, 0, 0.437)
    np.testing.assert_array_equal(distinct_best(boxes, scores, 10**4, 0.437), expected)
    np.testing.assert_array_equal(distinct_best(boxes, scores, 9, 0.437), expected[:9])


def test_colour_contrast_is_the_chi_squared_distance_to_the_ring(windows):
    picture = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
    picture = cv2.resize(picture, (128, 96))
    lab = cv2.cvtColor(picture, cv2.COLOR_RGB2Lab)
    scores = cues.colour_contrast(picture, windows)
    for index in range(0, len(scores) - 500, 300):
        inner, outer = (
            np.histogramdd(crop(lab, part.boxes[index]).reshape(-1, 3), (4, 8, 8), [(0, 256)] * 3)[
                0
            ]
            for part in (windows.whole, windows.surround)
        )
        if (ring := outer - inner).any():
            p, q = inner / inner.sum(), ring / ring.sum()
            assert scores[index] == pytest.approx(np.sum((p - q) ** 2 / (p + q + 1e-12)) / 2, 1e-3)
        else:
            assert scores[index] == 0


def test_straddling_counts_the_smaller_part_of_each_superpixel(windows):
    thing = np.zeros((96, 128), bool)
    crop(thing, THING)[:] = True
    scores = cues.straddling(picture_of_a_thing(), windows)
    large = np.flatnonzero(windows.whole.areas > 1500)[::20]
    for box, score in zip(windows.whole.boxes[large], scores[large], strict=True):
        cut = sum(min(n := crop(part, box).sum(), part.sum() - n) for part in (thing, ~thing))
        # Smoothing makes thin superpixels of the outline.
        assert score == pytest.approx(1 - cut / box[2:].prod(), abs=0.1)


@pytest.mark.parametrize("cue", [cues.saliency, cues.colour_contrast, cues.edge_density])
def test_each_cue_prefers_a_thing_to_its_background(cue, windows):
    scores = cue(picture_of_a_thing(), windows)
    overlap = box_iou(windows.whole.boxes, THING)
    assert scores[overlap > 0.6].mean() > 3 * scores[overlap == 0].mean()


def test_the_motion_cue_is_the_iou_with_what_moves(windows):
    residual = np.zeros((96, 128, 2), np.float32)
    crop(residual, THING)[:] = (2, -1)
    expected = box_iou(windows.whole.boxes, THING)
    np.testing.assert_allclose(cues.motion(residual, windows), expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_mean_shift_matches_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(0, 4, (5, 3))[rng.integers(5, size=80)] + rng.normal(0, 0.4, (80, 3))
    expected = MeanShift(bandwidth=1.5).fit(points).cluster_centers_
    found = find_modes(points, 1.5)
    assert len(found) == len(expected)
    assert np.linalg.norm(found[:, None] - expected, axis=2).min(axis=0).max() < 0.05


def test_the_bandwidth_holds_its_share_of_the_points():
    line = np.arange(200.0)[:, None]
    assert estimate_bandwidth(line, 0.1) == pytest.approx(10)
    assert estimate_bandwidth(np.zeros((1, 4)), 0.1) > 0


@pytest.mark.parametrize("seed", range(4))
def test_linking_finds_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    frames = [
        Detections(rng.uniform(5, 20, (n, 4)), rng.normal(0, 0.5, n), rng.random((n, 3), "float32"))
        for n in (3, 4, 2, 4)
    ]
    modes = rng.random((3, 3))
    for mode, found, score in zip(modes, *link(frames, modes, 1.6), strict=True):
        paths = []
        for rows in product(*(range(len(frame.scores)) for frame in frames)):
            picks = [
                (f.boxes[r], f.scores[r], f.colours[r]) for f, r in zip(frames, rows, strict=True)
            ]
            boxes, scores, colours = map(np.array, zip(*picks, strict=True))
            cost = 1.6 * np.sum((colours - mode) ** 2)
            cost += JUMP_COST * np.sum(1 - box_iou(boxes[1:], boxes[:-1]))
            paths.append((scores.sum() - cost, boxes, scores.mean()))
        _, boxes, mean_score = max(paths, key=lambda path: path[0])
        np.testing.assert_allclose(found, smooth(boxes[None])[0])
        assert score == pytest.approx(mean_score)


def test_smoothing_removes_jitter_and_keeps_a_steady_path():
    steady = np.arange(9.0)[None, :, None] * (3, 1, 0, 0) + 20
    jitter = (-1.0) ** np.arange(9)[None, :, None]
    np.testing.assert_allclose(smooth(steady + jitter)[:, 1:-1], steady[:, 1:-1])
