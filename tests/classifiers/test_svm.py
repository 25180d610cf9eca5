import json
import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

from wildact.classifiers import svm, tuning
from wildact.encoding.encoded import Encoded, Sample
from wildact.settings.defaults import defaults
from wildact.settings.svm import SvmSettings
from wildact.storage.state import flatten, unflatten

KERNELS = ["linear", "rbf", "chi2"]


def settings(kernel="linear", **changes):
    return SvmSettings(**defaults()["classifiers"]["linear_svm"] | {"kernel": kernel} | changes)


def vectors(labels, signal, seed, width=30):
    noise = np.random.default_rng(seed).normal(size=(len(labels), width))
    return normalize(noise + signal * np.eye(width)[labels]).astype(np.float32)


def samples(**kinds):
    rows = zip(*kinds.values(), strict=True)
    return [Sample(dict(zip(kinds, map(Encoded, row), strict=True))) for row in rows]


def fit(clips, labels, kernel="linear", groups=None, **changes):
    groups = np.arange(len(labels)) if groups is None else groups
    return svm.fit(clips, labels, groups, settings(kernel, **changes), 0)


def test_linear_scores_match_scikit_learn():
    labels = np.arange(60) % 3
    train, test = vectors(labels, 2, 0), vectors(labels, 2, 1)
    model = fit(samples(a=train), labels, c=[2], loss="hinge")
    reference = OneVsRestClassifier(SVC(kernel="linear", C=2 / train.var(axis=0).sum()))
    expected = reference.fit(train, labels).decision_function(test)
    np.testing.assert_allclose(model.scores(samples(a=test)), expected, atol=0.01)
    assert model.terms["a"].anchors.shape == (3, 30)


def test_least_squares_scores_match_scikit_learn():
    labels = np.arange(60) % 3
    train, test = vectors(labels, 2, 0), vectors(labels, 2, 1)
    reference = RidgeClassifier(alpha=train.var(axis=0).sum() / 2).fit(train, labels)
    scores = fit(samples(a=train), labels, c=[2]).scores(samples(a=test))
    np.testing.assert_allclose(scores, reference.decision_function(test), atol=1e-4)


def test_rbf_scores_match_scikit_learn():
    labels = np.arange(60) % 3
    train, test = vectors(labels, 2, 0), vectors(labels, 2, 1)
    distances = np.square(train[:, None] - train).sum(axis=2)
    variance = 1 - np.exp(-distances / distances.mean()).mean()
    reference = OneVsRestClassifier(SVC(gamma=1 / float(distances.mean()), C=2 / float(variance)))
    expected = reference.fit(train, labels).decision_function(test)
    model = fit(samples(a=train), labels, "rbf", c=[2], gamma=[1], loss="hinge")
    np.testing.assert_allclose(model.scores(samples(a=test)), expected, atol=0.01)


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_useless_kind_does_no_harm(kernel):
    labels = np.arange(80) % 4
    train, test = (
        {"good": vectors(labels, 3, seed), "noise": vectors(labels, 0, seed + 1, width=8)}
        for seed in (0, 2)
    )
    both, alone = (
        fit(samples(**train), labels, kernel),
        fit(samples(good=train["good"]), labels, kernel),
    )
    accuracy = [np.mean(m.scores(samples(**test)).argmax(axis=1) == labels) for m in (both, alone)]
    assert both.summary["weights"]["noise"] < 0.15
    assert accuracy[0] >= accuracy[1] - 0.03 > 0.75


def test_kinds_that_each_know_half_are_both_used():
    labels = np.arange(80) % 4
    train, test = (
        samples(a=vectors(labels % 2, 5, seed), b=vectors(labels // 2, 5, seed + 1))
        for seed in (0, 2)
    )
    assert np.mean(fit(train, labels).scores(test).argmax(axis=1) == labels) > 0.9


def test_probabilities_are_calibrated():
    labels, unseen = np.arange(300) % 3, np.arange(1500) % 3
    model = fit(samples(a=vectors(labels, 1.5, 0)), labels)
    chances = model.probabilities(model.scores(samples(a=vectors(unseen, 1.5, 1))))
    accuracy = np.mean(chances.argmax(axis=1) == unseen)
    assert chances.max(axis=1).mean() == pytest.approx(accuracy, abs=0.06)


def test_copies_within_a_group_do_not_flatter_the_held_out_accuracy():
    groups = np.repeat(np.arange(40), 3)
    clips = samples(a=vectors(np.arange(40) % 2, 0, 0, width=200)[groups])
    assert fit(clips, groups % 2, groups=groups).summary["held_out_accuracy"] < 0.75
    assert fit(clips, groups % 2).summary["held_out_accuracy"] > 0.9


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("labels", [[0, 1], [0, 1, 2], [0, 0, 1, 1], [0, 0, 0, 0, 0, 1, 2, 2]])
@pytest.mark.parametrize(
    ("loss", "one_group"), [("hinge", False), ("squares", False), ("squares", True)]
)
def test_tiny_training_sets(kernel, labels, loss, one_group):
    labels = np.array(labels)
    train, test = (
        samples(a=vectors(labels, 30, seed), b=vectors(labels, 20, seed + 1)) for seed in (0, 2)
    )
    model = fit(train, labels, kernel, groups=labels * 0 if one_group else None, loss=loss)
    chances = model.probabilities(model.scores(test))
    assert np.array_equal(chances.argmax(axis=1), labels)
    assert chances.max() < 0.99
    json.dumps(model.summary, allow_nan=False)


@pytest.mark.parametrize("kernel", KERNELS)
def test_empty_and_constant_kinds(kernel):
    labels = np.arange(30) % 3
    good = vectors(labels, 8, 0)
    good[0] = 0
    constant = np.tile(good[1], (30, 1))
    model = fit(samples(good=good, empty=0 * good, constant=constant), labels, kernel)
    scores = model.scores(samples(good=good, empty=0 * good, constant=0 * good))
    np.testing.assert_allclose(model.probabilities(scores)[0], 1 / 3)
    assert np.array_equal(scores.argmax(axis=1)[1:], labels[1:])


def test_a_search_on_a_subset_keeps_the_rare_class(monkeypatch):
    monkeypatch.setattr(tuning, "_MAX_CLIPS", 30)
    labels = np.repeat([0, 1, 2], [100, 100, 4])
    model = fit(samples(a=vectors(labels, 8, 0)), labels)
    assert np.array_equal(model.scores(samples(a=vectors(labels, 8, 1))).argmax(axis=1), labels)


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_stored_model_gives_the_same_scores(kernel):
    labels = np.arange(12) % 2
    clips = samples(a=vectors(labels, 3, 0))
    model = fit(clips, labels, kernel)
    loaded = svm.load(unflatten(*flatten(model.state())))
    assert np.array_equal(loaded.scores(clips), model.scores(clips))
    assert (loaded.temperature, loaded.summary) == (model.temperature, model.summary)


def test_prediction_needs_neither_scikit_learn_nor_numba():
    code = "import sys, wildact.classifiers.svm; assert not {'sklearn', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_mixed_kernel_keeps_only_short_vectors_in_the_model():
    labels = np.arange(12) % 2
    clips = samples(short=vectors(labels, 3, 0), long=vectors(labels, 3, 0, width=2100))
    terms = fit(clips, labels, "mixed").terms
    assert (terms["short"].anchors.shape, terms["long"].anchors.shape) == ((12, 30), (2, 2100))
