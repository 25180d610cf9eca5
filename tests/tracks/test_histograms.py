import cv2
import numpy as np
import pytest

from wildact.features.tracks.histograms import cell_sums, summed_histograms

STILL_SPEED = 0.5


def brute_force(x, y):
    """Each direction takes a triangular share of each vector's length."""
    angles = np.arctan2(y, x).ravel() / (np.pi / 4)
    distances = np.abs((angles - np.arange(8)[:, None] + 4) % 8 - 4)
    return np.maximum(1 - distances, 0) @ np.hypot(x, y).ravel()


def gradients(image):
    padded = np.pad(image.astype(float), 1, mode="edge")
    return np.stack([padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]])


@pytest.mark.parametrize("seed", range(5))
def test_cells_match_brute_force_even_over_the_edge(seed):
    rng = np.random.default_rng(seed)
    picture = rng.integers(0, 256, (20, 28), dtype=np.uint8)
    velocity = rng.normal(size=(20, 28, 2)).astype(np.float32)
    x, y = 4 * rng.integers(1, 10, 2)
    summed = summed_histograms(picture, cv2.split(velocity), STILL_SPEED)
    [[cells]] = cell_sums([summed], np.array([[[x, y]]]) - 0.5, np.array([24]), np.ones((1, 1)))

    moving = np.moveaxis(velocity, 2, 0) * (np.linalg.norm(velocity, axis=2) > STILL_SPEED)
    fields = [
        (np.s_[:8], gradients(picture)),
        (np.s_[8:16], moving),
        (np.s_[17:25], gradients(velocity[..., 0])),
        (np.s_[25:], gradients(velocity[..., 1])),
    ]
    for row, column in np.ndindex(3, 3):
        top, bottom = np.maximum(y - 12 + 8 * np.array([row, row + 1]), 0) // 2
        left, right = np.maximum(x - 12 + 8 * np.array([column, column + 1]), 0) // 2
        for bins, field in fields:
            expected = brute_force(*field[:, top:bottom, left:right])
            np.testing.assert_allclose(cells[row, column, bins], expected, rtol=0.01, atol=0.05)


def test_slow_pixels_count_only_as_still():
    velocity = np.full((2, 8, 8), 0.3, np.float32)
    totals = summed_histograms(np.zeros((8, 8), np.uint8), velocity, STILL_SPEED)[-1, -1]
    assert np.flatnonzero(totals).tolist() == [16]
