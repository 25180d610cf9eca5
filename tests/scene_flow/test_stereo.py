import cv2
import numpy as np
import pytest
from support.videos import texture

from wildact.geometry.scene_flow import sgm, stereo


def shifted_pair(disparity):
    left = texture(150, 70, grain=3)[..., 0].copy()
    shift = np.array([[1, 0, -disparity], [0, 1, 0]], float)
    return left, cv2.warpAffine(left, shift, (150, 70), borderMode=cv2.BORDER_REFLECT)


@pytest.mark.parametrize("disparity", [-11.5, 0, 7.25, 30])
def test_signed_disparity_is_found_in_the_sampled_range_whatever_the_exposure(disparity):
    left, right = shifted_pair(disparity)
    right = cv2.convertScaleAbs(right, alpha=0.8, beta=30)
    low, high = stereo.search_range(stereo.sample_disparities(left, right, 1))
    assert low < disparity < high < low + 20
    found, matched = stereo.match(left, right, (low, high))
    assert matched[:, 35:-35].mean() > 0.95
    assert np.median(found[matched]) == pytest.approx(disparity, abs=0.2)


def test_paths_equal_the_plain_recurrence():
    costs = np.random.default_rng(0).integers(27, size=(6, 9, 5), dtype=np.uint8)
    total = np.zeros_like(costs)
    sgm._add_paths(costs.ravel(), total.ravel(), 9, 5, 6, 45, 5)

    apart = np.abs(np.subtract.outer(range(6), range(6)))
    penalty = np.choose(np.minimum(apart, 2), [0, sgm._STEP_PENALTY, sgm._JUMP_PENALTY])
    expected = np.zeros(costs.shape, int)
    for lines in (range(9), reversed(range(9))):
        path = np.zeros((6, 5), int)
        for line in lines:
            path = costs[:, line] + (path[None] + penalty[..., None]).min(axis=1) - path.min(axis=0)
            expected[:, line] += path
    np.testing.assert_array_equal(total, expected)


def test_a_gap_takes_its_farther_side_and_an_empty_row_its_neighbour():
    parallax = np.tile(np.float32([2, 2, 2, 99, 99, 8, 8, 8]), (5, 1))
    matched = parallax < 99
    matched[0] = False
    np.testing.assert_array_equal(stereo.fill(parallax, matched), [[2, 2, 2, 2, 2, 8, 8, 8]] * 5)
