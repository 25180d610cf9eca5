import numpy as np
import pytest
from sklearn.metrics.pairwise import additive_chi2_kernel, euclidean_distances, rbf_kernel
from sklearn.preprocessing import KernelCenterer, normalize

from wildact.classifiers.kernels import compare, gram

VECTORS = normalize(np.random.default_rng(0).poisson(0.5, (600, 300))).astype(np.float32)


@pytest.mark.parametrize(
    ("kernel", "reference"),
    [
        ("linear", lambda rows: rows @ rows.T),
        ("rbf", lambda rows: euclidean_distances(rows, squared=True)),
        ("chi2", lambda rows: -additive_chi2_kernel(normalize(rows, "l1"))),
    ],
)
def test_comparisons_match_scikit_learn_across_batches(kernel, reference):
    rows = list(VECTORS)
    expected = reference(VECTORS)
    np.testing.assert_allclose(compare(kernel, rows, rows), expected, atol=1e-4)
    np.testing.assert_allclose(compare(kernel, rows[:3], VECTORS), expected[:3], atol=1e-4)


def test_the_gram_matrix_is_centred_and_scaled_on_the_clips_with_features():
    rows = np.vstack([np.zeros((2, 300), np.float32), VECTORS[:40]])
    found = gram("rbf", compare("rbf", rows, rows), rows.any(axis=1), 0.5)
    rate = 0.5 / euclidean_distances(rows[2:], squared=True).mean()
    expected = KernelCenterer().fit_transform(rbf_kernel(rows[2:], gamma=rate))
    np.testing.assert_allclose(
        found.matrix[2:, 2:], expected / expected.diagonal().mean(), atol=1e-4
    )
    assert not found.matrix[:2].any()
