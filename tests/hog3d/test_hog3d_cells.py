import numpy as np
import pytest
from scipy.spatial import ConvexHull

from wildact.features.hog3d_cells import FACES, LEVELS, cell_histograms, store_cells


def ramp(gradient):
    """Two 7 x 10 frames whose gradient (x, y, t) is the same everywhere."""
    t, y, x = np.mgrid[:2, :7, :10]
    return (gradient[0] * x + gradient[1] * y + gradient[2] * t).astype(np.float32)


def test_faces_are_those_of_an_icosahedron():
    phi = (1 + 5**0.5) / 2
    corners = [np.roll((0, a * phi, b), n) for a in (1, -1) for b in (1, -1) for n in range(3)]
    normals = ConvexHull(corners).equations[:, :3]
    cosines = normals @ FACES.T
    assert sorted(cosines.argmax(axis=1)) == list(range(20))
    np.testing.assert_allclose(cosines.max(axis=1), 1, atol=1e-6)


@pytest.mark.parametrize("face", range(20))
def test_a_gradient_along_a_normal_votes_for_that_face_alone(face):
    cells = cell_histograms(*ramp(7 * FACES[face]), 1)
    np.testing.assert_allclose(cells, np.tile(7 * np.eye(20)[face], (2, 3, 1)), atol=1e-4)


def test_votes_add_up_to_the_length_of_the_weighted_gradient():
    for gradient in np.random.default_rng(0).normal(0, 5, (50, 3)):
        cells = cell_histograms(*ramp(gradient), 2.5)
        length = np.linalg.norm(gradient * (1, 1, 2.5))
        np.testing.assert_allclose(cells.sum(axis=2), length, rtol=1e-4)


def test_a_flat_picture_has_no_votes():
    assert not cell_histograms(*ramp((0, 0, 0)), 1).any()


@pytest.mark.parametrize("still_weight", [0, 0.3, 1])
def test_still_weight_scales_what_is_still_and_leaves_motion(still_weight):
    def store(gradient, weight):
        return store_cells(cell_histograms(*ramp(gradient), 1)[None, None], weight)

    still, no_motion = store((30, 10, 0), still_weight)
    np.testing.assert_allclose(still, still_weight * store((30, 10, 0), 1)[0], atol=1)
    assert no_motion.max() < 1e-9

    moving, motion = store(500 * FACES[0], still_weight)
    assert (moving[..., 0] == LEVELS).all()
    np.testing.assert_allclose(motion, 1, atol=0.01)
