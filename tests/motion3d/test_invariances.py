from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from wildact.features.motion3d.histograms import mirrored
from wildact.features.motion3d.maps import MotionMap
from wildact.features.motion3d.regions import RegionVectors, gather
from wildact.features.motion3d.variants import VARIANTS, descriptors

SEEDS = range(10)


def field(seed):
    """(9, 9, 3) vectors, skewed as a limb's are."""
    rng = np.random.default_rng(seed)
    return rng.exponential([3, 1.5, 0.5], (9, 9, 3)) @ rng.normal(size=(3, 3)) - 0.2


def describe(vectors, variant, angles="spherical", unit=1):
    ones = np.ones((9, 9), np.float32)
    motion = MotionMap(0, np.ascontiguousarray(vectors, np.float32), ones, ones * unit)
    regions = gather([motion], np.array([4]), np.array([4]), 9, 0)
    return descriptors(regions, VARIANTS[variant], angles)[0]


def assert_same(first, second):
    np.testing.assert_allclose(first, second, atol=2e-3)


def assert_different(first, second):
    assert np.linalg.norm(first - second) > 0.2 * np.linalg.norm(first)


@pytest.mark.parametrize("variant", [name for name in VARIANTS if "unnormalised" not in name])
def test_normalised_descriptors_ignore_speed_and_the_rigs_unit(variant):
    descriptor = describe(field(0), variant)
    assert descriptor.shape == ((36,) if variant == "hof" else (144,))
    assert np.linalg.norm(descriptor) == pytest.approx(1)
    assert_same(descriptor, describe(7 * field(0), variant, unit=1000))


def test_the_unnormalised_descriptor_holds_the_mean_speed_in_the_rigs_unit():
    descriptor = describe(field(0), "motion3d_unnormalised", unit=5)
    assert (descriptor**2).sum() == pytest.approx(5 * np.linalg.norm(field(0), axis=2).mean())
    assert_same(descriptor / np.linalg.norm(descriptor), describe(field(0), "motion3d"))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_roll_variant_ignores_a_turn_of_the_subregions(seed):
    turned = np.rot90(field(seed), 1 + seed % 3)
    assert_same(describe(field(seed), "motion3d_roll"), describe(turned, "motion3d_roll"))
    assert_different(
        describe(field(seed) * np.arange(9)[:, None], "motion3d"),
        describe(np.rot90(field(seed) * np.arange(9)[:, None]), "motion3d"),
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_the_pitch_variant_ignores_roll_and_the_pitch_of_the_strongest_motion(seed):
    vectors = field(seed)
    vectors[2, 3] = 0, -200, 30
    rng = np.random.default_rng(seed)
    turn = Rotation.from_euler("xz", rng.uniform([-60, -180], [60, 180]), degrees=True).as_matrix()
    turned = np.rot90(vectors @ turn.T)
    assert_same(describe(vectors, "motion3d_pitch"), describe(turned, "motion3d_pitch"))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("angles", ["spherical", "equal_area", "printed"])
def test_the_pca_variant_ignores_any_rotation_of_the_vectors(seed, angles):
    turned = field(seed) @ Rotation.random(rng=seed).as_matrix()
    assert_same(
        describe(field(seed), "motion3d_pca", angles), describe(turned, "motion3d_pca", angles)
    )
    assert_different(describe(field(seed), "motion3d"), describe(turned, "motion3d"))


def test_standing_up_differs_from_sitting_down_unless_the_angles_are_as_printed():
    rising = np.random.default_rng(0).normal([0, -1, -0.3], 0.1, (9, 9, 3))
    for variant in ("hof", "motion3d", "motion3d_roll"):
        assert describe(rising, variant) @ describe(-rising, variant) < 0.1
    assert_same(describe(rising, "motion3d", "printed"), describe(-rising, "motion3d", "printed"))


@pytest.mark.parametrize(
    ("direction", "sector", "ring"),
    [((0, -1, 0.4), 0, 2), ((1, 0, -0.4), 1, 1), ((0, 1, 9), 2, 3), ((-1, 0, -9), 3, 0)],
)
def test_bins_run_clockwise_from_up_and_away_from_the_camera(direction, sector, ring):
    histogram = describe(np.tile(direction, (9, 9, 1)), "motion3d").reshape(9, 4, 4) ** 2
    assert histogram[:, sector, ring].sum() > 0.95


def test_equal_area_bins_share_random_directions_equally():
    vectors = np.random.default_rng(0).normal(size=(50_000, 3)).astype(np.float32)
    regions = RegionVectors(
        vectors, np.zeros(len(vectors), np.uint8), np.array([0, len(vectors)]), np.ones(1)
    )
    equal, plain = (
        descriptors(regions, VARIANTS["motion3d"], angles)[0, :16] ** 2
        for angles in ("equal_area", "spherical")
    )
    np.testing.assert_allclose(equal, 1 / 16, rtol=0.05)
    assert plain.max() > 2 * plain.min()


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("angles", ["spherical", "equal_area", "printed"])
def test_the_mirrored_descriptor_is_that_of_the_mirrored_field(variant, angles):
    flipped = field(1)[:, ::-1] * [-1, 1, 1]
    expected = describe(flipped, variant, angles)
    assert_same(mirrored(describe(field(1), variant, angles)[None])[0], expected)


def test_a_region_that_crosses_the_edge_holds_only_what_is_inside():
    ones = np.ones((9, 9), np.float32)
    motion = MotionMap(0, np.ones((9, 9, 3), np.float32), ones, ones)
    regions = gather([motion, replace(motion, unit=0 * ones)], np.array([0]), np.array([8]), 9, 0)
    assert np.bincount(regions.subregion, minlength=9).tolist() == [0, 0, 0, 6, 4, 0, 9, 6, 0]


def test_noise_below_the_floor_is_no_part_of_a_region():
    ones = np.ones((9, 9), np.float32)
    velocity = np.random.default_rng(0).normal(0, 0.003, (9, 9, 3)).astype(np.float32)
    velocity[0, 0] = 0.5, 0, 0
    motion = MotionMap(0, velocity, ones, ones)
    regions = gather([motion], np.array([1, 7]), np.array([1, 7]), 3, 0.02)
    assert regions.starts.tolist() == [0, 1, 1] and regions.vectors.tolist() == [[0.5, 0, 0]]
