import numpy as np
import pytest
from sklearn.metrics import log_loss

from wildact.classifiers.probability import (
    balanced_weights,
    expected_temperature,
    fit_temperature,
    held_out_loss,
    softmax,
)


def drawn(temperature, count=4000):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(count, 4))
    return scores, (scores / temperature + rng.gumbel(size=scores.shape)).argmax(axis=1)


@pytest.mark.parametrize("temperature", [0.2, 1, 3])
def test_the_true_temperature_is_recovered(temperature):
    assert fit_temperature(*drawn(temperature)) == pytest.approx(temperature, rel=0.1)
    assert expected_temperature(*drawn(temperature)) == pytest.approx(temperature, rel=0.1)


def test_with_few_clips_the_expected_temperature_is_the_steadier():
    scores, labels = drawn(0.5)
    parts = list(zip(np.split(scores, 200), np.split(labels, 200), strict=True))
    fitted, expected = (
        np.mean([np.log(fit(*part) / 0.5) ** 2 for part in parts])
        for fit in (fit_temperature, expected_temperature)
    )
    assert expected < 0.85 * fitted


def test_the_loss_matches_scikit_learn_whatever_the_scale():
    scores, labels = drawn(0.5, 300)
    chances = softmax(scores, fit_temperature(scores, labels))
    expected = log_loss(labels, chances, normalize=False, sample_weight=balanced_weights(labels))
    assert held_out_loss(1000 * scores + 7, labels) == pytest.approx(expected, rel=1e-3)


def test_four_correct_clips_give_the_rule_of_succession():
    labels = np.array([0, 1, 0, 1])
    scores = np.eye(2)[labels]
    assert softmax(scores, fit_temperature(scores, labels)).max() == pytest.approx(5 / 6, abs=0.01)


def test_misleading_scores_give_no_confidence():
    scores, labels = drawn(0.5, 100)
    assert softmax(-scores, fit_temperature(-scores, labels)).max() < 0.27
    assert softmax(-scores, expected_temperature(-scores, labels)).max() < 0.29


def test_clips_whose_class_was_not_trained_are_ignored():
    scores, labels = drawn(0.5, 100)
    expected = fit_temperature(scores[10:], labels[10:])
    scores[np.arange(10), labels[:10]] = -np.inf
    assert fit_temperature(scores, labels) == expected
    assert fit_temperature(scores[:10], labels[:10]) == 1
