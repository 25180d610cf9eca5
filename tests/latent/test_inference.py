from itertools import product

import numpy as np
import pytest
from planted_regions import planted, unit

from wildact.classifiers import joint_regions
from wildact.classifiers.bags import Bag, Bags
from wildact.classifiers.dual_decomposition import decompose
from wildact.classifiers.joint_regions import JointChoice, cliques_of


def random_bags(rng, clips, most=4, words=5):
    counts = rng.integers(1, most + 1, clips)
    return Bags.stack(
        [Bag(np.zeros(0), unit(rng.normal(size=(n, words))), np.zeros(n)) for n in counts]
    )


def value(bags, labels, unary, choice, attraction, repulsion=0.0):
    vectors = bags.chosen(np.array(choice))
    weights = np.where(np.equal.outer(labels, labels), attraction, -repulsion)
    np.fill_diagonal(weights, 0)
    return unary[np.arange(len(bags)), choice].sum() + (weights * (vectors @ vectors.T)).sum()


def test_inferred_value_then_brute_force_then_the_dual_bound():
    rng, labels = np.random.default_rng(0), np.zeros(5, int)
    optimal = closed = 0
    for _ in range(40):
        bags = random_bags(rng, 5)
        unary = rng.normal(size=bags.bonus.shape) + bags.bonus
        choice, inferred, bound = decompose(unary, cliques_of(bags, labels, 5)[0].table())
        options = product(*(range(n) for n in np.isfinite(unary).sum(axis=1)))
        brute = max(value(bags, labels, unary, option, 0.5) for option in options)
        assert inferred == pytest.approx(value(bags, labels, unary, choice, 0.5), abs=1e-4)
        assert inferred - 1e-4 <= brute <= bound + 1e-4
        optimal += inferred > brute - 1e-4
        closed += bound < brute + 1e-2
    assert optimal >= 32 and closed >= 20


@pytest.mark.parametrize("repulsion", [0.0, 0.2])
def test_ascent_ends_where_no_single_clip_gains(repulsion):
    rng, labels = np.random.default_rng(1), np.repeat([0, 1, 2], [6, 1, 4])
    bags = random_bags(rng, len(labels))
    unary = rng.normal(size=bags.bonus.shape) + bags.bonus
    joint = JointChoice(cliques_of(bags, labels, 0), unary, 0.7, repulsion)
    values = []
    for _ in range(6):
        values.append(value(bags, labels, unary, joint.choice, 0.7, repulsion))
        joint.improve(unary, thorough=False)
    assert (np.diff(values) >= 0).all() and values[-1] > values[0]
    own = unary[np.arange(len(labels)), joint.choice].sum()
    assert own + joint.pairwise_value() == pytest.approx(values[-1], abs=1e-4)
    for clip, region in np.ndindex(unary.shape):
        moved = joint.choice
        moved[clip] = region
        assert value(bags, labels, unary, moved, 0.7, repulsion) <= values[-1] + 1e-4


def test_decomposition_escapes_where_ascent_is_stuck():
    """Every clip prefers a background that it half shares, but all gain by moving together."""
    background = np.c_[np.zeros(4), np.ones(4), 0.6 * np.eye(4)]
    bags = Bags.stack(
        [Bag(np.zeros(0), unit(np.stack([row, np.eye(6)[0]])), np.zeros(2)) for row in background]
    )
    unary = np.tile([0.1, 0.0], (4, 1))
    for largest, expected in ((3, 0), (4, 1)):
        joint = JointChoice(cliques_of(bags, np.zeros(4, int), largest), unary, 1.0, 0.0)
        joint.improve(unary, thorough=True)
        assert (joint.choice == expected).all()


def test_tables_beyond_the_budget_are_not_kept(monkeypatch):
    bags, labels = Bags.stack(planted(12)[0]), np.repeat([0, 1, 2], 4)
    size = cliques_of(bags, labels, 100)[0].table().nbytes
    monkeypatch.setattr(joint_regions, "_KEPT_BYTES", 2 * size)
    kept = [clique.table() is clique.table() for clique in cliques_of(bags, labels, 100)]
    assert kept == [True, True, False]
    monkeypatch.setattr(joint_regions, "TABLE_BYTES", size - 1)
    assert not any(clique.decomposable for clique in cliques_of(bags, labels, 100))
