from dataclasses import replace

import numpy as np
import pytest
from planted_regions import planted
from scipy.optimize import Bounds, LinearConstraint, minimize
from sklearn.svm import LinearSVC

from wildact.classifiers import nrbm
from wildact.classifiers.bags import Bag, Bags
from wildact.classifiers.joint_regions import cliques_of
from wildact.classifiers.latent_risk import Costs, LatentRisk
from wildact.classifiers.latent_training import Hyperparameters, Trainer

RECIPE = Hyperparameters(c1=100, contrast=0, largest_decomposed=100, tolerance=1e-3, iterations=300)


def risk_at(bags, labels, costs, seed=0):
    order = np.argsort(labels, kind="stable")
    stacked, labels = Bags.stack([bags[clip] for clip in order]), labels[order]
    size = (labels.max() + 1) * (stacked.whole.shape[1] + stacked.regions.shape[1])
    weights = np.random.default_rng(seed).normal(size=size)
    return LatentRisk(stacked, labels, cliques_of(stacked, labels, 100), costs, weights), weights


def latent_objective(bags, labels, model, choice, costs):
    """Eq. 6, term by term."""
    total = np.square(model.whole_weights).sum() + np.square(model.region_weights).sum()
    for i, bag in enumerate(bags):
        scores = bag.regions @ model.region_weights.T + model.whole_weights @ bag.whole
        wrong = np.arange(scores.shape[1]) != labels[i]
        total += costs.c1 * ((scores + wrong).max() - scores[choice[i], labels[i]])
        for j, other in enumerate(bags):
            weight = -costs.c2 if labels[i] == labels[j] else costs.c3
            total += (i != j) * weight * (bag.regions[choice[i]] @ other.regions[choice[j]])
    return total


@pytest.mark.parametrize(("clips", "c1"), [(45, 1), (45, 100), (90, 10)])
def test_a_convex_problem_matches_scikit_learn(clips, c1):
    bags, labels, _ = planted(clips)
    bare = [Bag(bag.whole, np.zeros((1, 0), np.float32), np.zeros(1, np.float32)) for bag in bags]
    recipe = replace(RECIPE, c1=c1, tolerance=5e-4, iterations=2000)
    ours = Trainer(bare, labels, recipe).train(0).model.whole_weights
    reference = LinearSVC(
        C=c1 / 2, multi_class="crammer_singer", fit_intercept=False, tol=1e-7, max_iter=10**5
    ).fit([bag.whole for bag in bags], labels)
    assert np.linalg.norm(ours - reference.coef_) < 0.025 * np.linalg.norm(reference.coef_)


@pytest.mark.parametrize("costs", [Costs(100), Costs(100, 20), Costs(3, 1, 0.3)])
def test_the_subgradient_matches_finite_differences(costs):
    bags, labels, _ = planted(9, words=12)
    risk, weights = risk_at(bags, labels, costs)

    def value(at):
        risk.infer(risk.scores(at))
        return risk.evaluate(risk.scores(at))

    subgradient, step = value(weights)[1], 1e-3
    differences = [
        (value(weights + step * axis)[0] - value(weights - step * axis)[0]) / (2 * step)
        for axis in np.eye(len(weights))
    ]
    assert np.abs(subgradient).max() > costs.c1 / 2
    np.testing.assert_allclose(differences, subgradient, atol=2e-3 * costs.c1)


@pytest.mark.parametrize(("c2", "contrast"), [(0, 0), (30, 0), (30, 1)])
def test_the_objective_is_equation_6_and_never_rises(c2, contrast):
    bags, labels, _ = planted(18)
    trained = Trainer(bags, labels, replace(RECIPE, contrast=contrast, iterations=60)).train(c2)
    objectives = trained.solution.objectives
    assert (np.diff(objectives) <= 0).all() and objectives[-1] < objectives[0] - 10
    direct = latent_objective(bags, labels, trained.model, trained.choice, trained.costs)
    assert objectives[-1] == pytest.approx(direct, abs=0.05)


def test_no_similarity_is_the_latent_svm():
    """Each clip takes its own best region, and a step of CCCP gains nothing."""
    bags, labels, _ = planted(16, classes=2, candidates=3)
    trained = Trainer(bags, labels, replace(RECIPE, c1=2)).train(0)
    np.testing.assert_array_equal(trained.choice, trained.model.locate(Bags.stack(bags), labels))
    reached = trained.solution.objectives[-1]
    assert reached == pytest.approx(convex_minimum(bags, labels, trained.choice, 2), rel=5e-3)


def convex_minimum(bags, labels, choice, c1):
    """The two-class latent SVM with its true regions held, solved in the dual by SLSQP."""
    rows, losses, owners = [], [], []
    for clip, (bag, label) in enumerate(zip(bags, labels, strict=True)):
        joint = [
            [np.kron(np.eye(2)[y], np.r_[bag.whole, region]) for region in bag.regions]
            for y in range(2)
        ]
        for y in range(2):
            rows += [joint[label][choice[clip]] - feature for feature in joint[y]]
            losses += [float(y != label)] * len(bag.regions)
            owners += [clip] * len(bag.regions)
    gram, losses = np.array(rows) @ np.array(rows).T, np.array(losses)
    members = np.equal.outer(np.arange(len(bags)), owners).astype(float)
    result = minimize(
        lambda alpha: (alpha @ gram @ alpha / 4 - losses @ alpha, gram @ alpha / 2 - losses),
        np.zeros(len(losses)),
        jac=True,
        bounds=Bounds(0, c1),
        constraints=LinearConstraint(members, c1, c1),
        method="SLSQP",
    )
    return -result.fun


def test_the_line_search_finds_the_lowest_point():
    bags, labels, _ = planted(12)
    risk, weights = risk_at(bags, labels, Costs(5, 1))
    direction = -(2 * weights + risk.evaluate(risk.scores(weights))[1])

    def objective(step):
        moved = weights + step * direction
        return moved @ moved + risk.evaluate(risk.scores(moved))[0]

    step = risk.line_search(
        risk.scores(weights), risk.scores(direction), 2 * weights @ direction, direction @ direction
    )
    assert objective(step) <= min(map(objective, np.linspace(0, 1, 101))) + 0.05


class Ripples:
    """A non-convex, non-smooth and negative risk."""

    def scores(self, weights):
        return weights

    def infer(self, scores):
        pass

    def evaluate(self, scores):
        value = 8 * np.abs(scores - 2).sum() - 3 * np.abs(np.sin(scores)).sum() - 100
        return value, 8 * np.sign(scores - 2) - 3 * np.sign(np.sin(scores)) * np.cos(scores)

    def line_search(self, scores, change, slope, curve):
        return 1.0


def test_a_non_convex_risk_reaches_its_minimum():
    solution = nrbm.minimise(Ripples(), np.array([-4.0, 7.0, 0.5]), 1e-6, 500)
    np.testing.assert_allclose(solution.weights, 2, atol=0.02)


def test_planes_stay_below_the_risk_at_the_best_point():
    rng, risk = np.random.default_rng(0), Ripples()

    def point(weights):
        value, subgradient = risk.evaluate(weights)
        return nrbm.Point(weights, weights, value), subgradient

    bundle = nrbm.Bundle(*point(np.full(40, -3.0)))
    for _ in range(3 * nrbm.PLANES):
        proposal, _ = bundle.solve()
        trial, subgradient = point(bundle.best.weights + 0.2 * rng.random() * proposal)
        add = bundle.descend if trial.objective < bundle.best.objective else bundle.stay
        add(trial, subgradient)
        heights = bundle.slopes @ bundle.best.weights + bundle.offsets + bundle.locality
        assert heights[: bundle.size].max() <= bundle.best.risk + 1e-6
