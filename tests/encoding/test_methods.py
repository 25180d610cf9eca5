import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from wildact.encoding.fisher import Fisher
from wildact.encoding.kmeans import kmeans, nearest
from wildact.encoding.methods import Words
from wildact.encoding.projection import Projection
from wildact.settings.defaults import defaults
from wildact.settings.encoding import EncodingSettings


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def points(rng):
    centres = rng.normal(size=(30, 6))
    return (centres[rng.integers(30, size=3000)] + rng.normal(0, 0.4, (3000, 6))).astype(np.float32)


def test_nearest_matches_brute_force_across_tiles(points):
    queries, centres = points[:700], points[700:]
    assert np.array_equal(nearest(queries, centres), cdist(queries, centres).argmin(axis=1))


def test_words_fit_about_as_well_as_scikit_learn(points, rng):
    centres = Words.fit(points, 120, rng).centres
    inertia = cdist(points, centres, "sqeuclidean").min(axis=1).sum()
    assert inertia < 1.1 * KMeans(120, random_state=0).fit(points).inertia_


def test_kmeans_survives_fewer_distinct_points_than_centres(rng):
    points = np.tile(np.eye(3, dtype=np.float32), (20, 1))
    assert cdist(points, kmeans(points, 10, 5, rng)).min(axis=1).max() == 0


def test_the_mixture_fits_about_as_well_as_scikit_learn(points, rng):
    reference = GaussianMixture(8, covariance_type="diag", random_state=0).fit(points)
    assert (
        likelihood(points, **vars(Fisher.fit(points, 8, rng))) / 3000
        > reference.score(points) - 0.2
    )


def likelihood(points, weights, means, variances):
    exponents = np.square(points[:, None].astype(float) - means) / variances
    densities = np.exp(-exponents / 2) / np.sqrt(2 * np.pi * variances.astype(float))
    return np.log(densities.prod(axis=2) @ weights).sum()


def test_a_fisher_vector_is_the_scaled_gradient_of_the_likelihood(points, rng):
    mixture = Fisher.fit(points, 3, rng)
    clip = points[:50]
    found = mixture.sums(clip, np.ones((1, 50), bool)).reshape(3, 2, 6)
    sigma = np.sqrt(mixture.variances.astype(float))
    for gaussian, order, axis in np.ndindex(found.shape):
        step = np.zeros((2, 3, 6))
        step[order, gaussian, axis] = 1e-5 * sigma[gaussian, axis]
        above, below = (
            likelihood(clip, mixture.weights, mixture.means + move[0], (sigma + move[1]) ** 2)
            for move in (step, -step)
        )
        expected = (above - below) / 2e-5 / np.sqrt(mixture.weights[gaussian] * (1 + order))
        assert found[gaussian, order, axis] == pytest.approx(expected, abs=2e-3)


def test_whitening_gives_mahalanobis_distances_under_the_shrunk_covariance(points, rng):
    vectors = points @ rng.normal(size=(6, 6))
    changes = {"whiten": True, "dimensions": None}
    settings = EncodingSettings(**defaults()["encodings"]["mean"] | changes)
    found = pdist(Projection.fit(vectors, settings)(vectors[:30], np.zeros((30, 3))))
    covariance = np.cov(vectors.T)
    shrunk = covariance + 0.05 * np.trace(covariance) / 6 * np.eye(6)
    ratios = found / pdist(vectors[:30], "mahalanobis", VI=np.linalg.inv(shrunk))
    np.testing.assert_allclose(ratios, ratios.mean(), rtol=1e-3)
