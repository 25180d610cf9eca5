import pickle
import re

import numpy as np
import pytest
from planted_regions import planted
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

from wildact import SCLSVM
from wildact.core.installation import WORKFLOW_ROOT

NAMES = np.array(["dive", "kick", "lift"])


def problem(clips, **options):
    bags, labels, truth = planted(clips, **options)
    return [(bag.whole, bag.regions) for bag in bags], NAMES[labels], truth


def test_planted_regions_are_recovered():
    X, y, truth = problem(45)
    model = SCLSVM(max_iter=40).fit(X, y)
    assert (model.regions_ == truth).mean() >= 0.9
    X, y, truth = problem(60, seed=1)
    assert model.score(X, y) >= 0.95
    assert (model.locate(X) == truth).mean() >= 0.9
    assert set(model.cv_accuracy_) == set(model.similarities)


def test_similarity_makes_the_regions_more_alike():
    X, y, _ = problem(30, signal=0.3)
    plain, tied = (SCLSVM(C2=c2, max_iter=40).fit(X, y) for c2 in (0, 50))
    likeness = [np.square(model.model_.prototypes).sum() for model in (plain, tied)]
    assert likeness[1] > 1.02 * likeness[0]


def test_from_a_neutral_start_it_is_the_similarity_that_finds_the_regions():
    X, y, truth = problem(45)
    plain, tied = (SCLSVM(C2=c2, start="neutral", max_iter=40).fit(X, y) for c2 in (0, 5))
    assert (plain.regions_ == truth).mean() < 0.7 < 0.85 < (tied.regions_ == truth).mean()


def test_roi_similarity_is_the_mean_product_with_the_training_regions():
    X, y, _ = problem(15)
    model = SCLSVM(C2=5, max_iter=20).fit(X, y)
    chosen = np.array([bag[row] for (_, bag), row in zip(X, model.regions_, strict=True)])
    new = problem(1, seed=3)[0]
    region = new[0][1][model.locate(new, ["kick"])[0]]
    expected = (chosen[y == "kick"] @ region).mean()
    assert model.roi_similarity(new, ["kick"]) == pytest.approx([expected], rel=1e-5)


def test_contrast_avoids_what_every_class_shows():
    """A logo that is the same in every clip wins on likeness alone."""
    X, y, truth = problem(24, signal=0.7)
    logo = np.eye(120)[:1]
    X = [np.r_[regions, logo] for _, regions in X]
    plain, contrasted = (SCLSVM(C2=500, contrast=c, max_iter=20).fit(X, y) for c in (0, 1))
    assert (plain.regions_ == 6).mean() > 0.9
    # One class may keep it, since it then resembles no other class's regions.
    assert len(set(y[contrasted.regions_ == 6])) <= 1
    assert (contrasted.regions_ == truth).mean() > 0.6


def test_sparse_and_dense_storage_give_one_model(monkeypatch):
    X, y, _ = problem(15)
    scores = []
    for share, form in ((0, np.asarray), (2, sparse.coo_matrix)):
        monkeypatch.setattr("wildact.classifiers.bags._DENSE_SHARE", share)
        given = [(whole, form(3 * regions)) for whole, regions in X]
        scores.append(SCLSVM(C1=5, C2=1, tol=1e-3).fit(given, y).decision_function(given))
    np.testing.assert_allclose(*scores, atol=0.02)


def test_ragged_empty_and_lone_samples():
    X, y, _ = problem(12)
    X = [regions[: 1 + number % 6] for number, (_, regions) in enumerate(X)]
    X[3] = np.r_[np.zeros((2, 120)), X[3]]
    X[4] = np.zeros((3, 120))
    y[5] = "lone"
    model = SCLSVM(max_iter=20).fit(X, y, groups=np.arange(12) // 2)
    assert np.isfinite(model.decision_function(X)).all()
    assert all(row < len(bag) for row, bag in zip(model.locate(X), X, strict=True))
    assert model.regions_[3] >= 2 and model.predict(X)[5] == "lone"


def test_a_large_bonus_decides():
    X, y, _ = problem(9)
    X = [(whole, regions, 50 * np.eye(6)[4]) for whole, regions in X]
    assert (SCLSVM(C2=1, max_iter=10).fit(X, y).locate(X) == 4).all()


def test_it_works_with_scikit_learn_and_repeats_exactly():
    X, y, _ = problem(16, classes=2)
    search = GridSearchCV(SCLSVM(max_iter=10), {"C2": [0, 10]}, cv=2).fit(X, y)
    model = pickle.loads(pickle.dumps(search.best_estimator_))
    again = SCLSVM(**model.get_params()).fit(X, y)
    np.testing.assert_array_equal(model.decision_function(X), again.decision_function(X))
    np.testing.assert_array_equal(model.predict(X) == "kick", model.decision_function(X) > 0)


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (np.ones(4), "sample 1: regions must have the shape"),
        (np.ones((0, 4)), "at least one candidate"),
        (np.ones((2, 5)), "sample 1 has 0 whole and 5 region features"),
        (np.full((2, 4), np.nan), "sample 1: .*NaN"),
        ((None, np.ones((2, 4)), [1]), "bonus has 1 values for 2 candidates"),
        ((np.ones((2, 2)), np.ones((2, 4))), "whole must be one vector"),
        ((np.ones((2, 4)),), "a tuple must be"),
    ],
)
def test_a_bad_sample_is_named(item, message):
    with pytest.raises(ValueError, match=message):
        SCLSVM().fit([np.eye(4), item], [0, 1])


def test_other_misuse_is_explained():
    X = [np.eye(4), np.eye(4)[:2]]
    with pytest.raises(NotFittedError):
        SCLSVM().predict(X)
    with pytest.raises(ValueError, match="one class"):
        SCLSVM().fit(X, [1, 1])
    with pytest.raises(ValueError, match="inconsistent"):
        SCLSVM().fit(X, [0, 1, 1])
    with pytest.raises(ValueError, match="C2 must be"):
        SCLSVM(C2=-1).fit(X, [0, 1])
    with pytest.raises(ValueError, match=r"not in training: \[7\]"):
        SCLSVM().fit(X, [0, 1]).locate(X, [0, 7])


def test_the_example_in_the_docs_runs():
    page = (WORKFLOW_ROOT / "docs/reference/python.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"## SCLSVM.*?```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert names["model"].score(names["X"][60:], names["y"][60:]) >= 0.9
    assert (names["found"] == names["planted"][60:]).mean() >= 0.9
