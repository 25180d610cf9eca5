from itertools import permutations

import numpy as np
import pyarrow as pa
import pytest
from sklearn import metrics as reference
from support.results import predictions_table, random_predictions

from wildact.evaluation.comparison import paired_differences
from wildact.evaluation.measures import (
    average_precisions,
    calibration_error,
    chance_precision,
    video_precisions,
)
from wildact.evaluation.metrics import estimates, evaluate
from wildact.evaluation.outcomes import Outcomes
from wildact.storage.results import EVIDENCE


def own_groups(table):
    return {clip: clip for clip in table["clip"].to_pylist()}


def scores_of(table, groups=None, evidence=None, boxes=None, seed=0):
    return estimates(evaluate(table, evidence, boxes, groups or own_groups(table), 0, seed))


@pytest.mark.parametrize("seed", range(5))
def test_accuracy_precision_and_confusion_match_scikit_learn(seed):
    table = random_predictions(list("abcd"), 90, seed, decimals=1)  # rounding makes ties
    labels, predicted = table["label"].to_pylist(), table["predicted"].to_pylist()
    scores = scores_of(table)
    assert scores["accuracy", None].value == pytest.approx(
        reference.balanced_accuracy_score(labels, predicted)
    )
    expected = [
        reference.average_precision_score(np.array(labels) == name, table[f"score_{name}"])
        for name in "abcd"
    ]
    assert [scores["average_precision", name].value for name in "abcd"] == pytest.approx(expected)
    assert scores["average_precision", None].value == pytest.approx(np.mean(expected))
    assert (Outcomes.of(table).confusion() == reference.confusion_matrix(labels, predicted)).all()


@pytest.mark.parametrize("seed", range(5))
def test_each_kind_of_precision_matches_its_definition_under_resampling(seed):
    outcomes = Outcomes.of(random_predictions(list("abc"), 60, seed, decimals=1))
    counts = np.random.default_rng(seed).integers(0, 3, 60)
    found = average_precisions(outcomes, counts[:, None].astype(np.float32))[:, 0, 0]
    positive, scores = (np.repeat(a, counts) for a in (outcomes.labels == 0, outcomes.scores[:, 0]))
    precision, recall, _ = reference.precision_recall_curve(positive, scores)

    def best(levels):
        return np.mean([precision[:-1][recall[:-1] >= level - 1e-9].max() for level in levels])

    total = positive.sum()
    assert found == pytest.approx(
        [
            reference.average_precision_score(positive, scores),
            best(np.arange(11) / 10),
            best(np.arange(1, total + 1) / total),
        ]
    )


@pytest.mark.parametrize("seed", range(5))
def test_video_precision_matches_a_walk_down_the_detections(seed):
    outcomes = Outcomes.of(random_predictions(list("abc"), 60, seed, decimals=9))
    ious = np.random.default_rng(seed).choice([0.2, 0.5, 0.8, np.nan], 60)
    boxed = ~np.isnan(ious)
    for place, found in enumerate(video_precisions(outcomes, ious, np.ones((60, 1)))[:, 0]):
        rows = np.flatnonzero(boxed & (outcomes.predicted == place))
        rows = rows[np.argsort(-outcomes.scores[rows, place])]
        hits = outcomes.right[rows] & (ious[rows] >= 0.5)
        precisions = hits.cumsum() / np.arange(1, len(rows) + 1)
        assert found == pytest.approx(
            hits @ precisions / np.sum(boxed & (outcomes.labels == place))
        )


def test_chance_is_the_mean_precision_over_every_ranking():
    labels = np.array([0, 0, 0, 1, 1])
    rankings = list(permutations(range(5)))
    found = [reference.average_precision_score(labels == c, r) for c in (0, 1) for r in rankings]
    assert chance_precision(np.array([3, 0, 2])) == pytest.approx(np.mean(found))


def test_unlabelled_rows_are_not_scored_and_no_labels_give_no_score():
    partly = predictions_table(["a", "b"], ["a", None, "b"], [[1, 0], [1, 0], [0, 1]])
    assert scores_of(partly)["accuracy", None].value == 1
    assert scores_of(partly)["clips", None].value == 2
    for table in (partly.slice(1, 1), partly.slice(0, 0)):
        scores = estimates(evaluate(table, None, None, own_groups(table), 3, 0))
        assert {metric: score.value for (metric, _), score in scores.items()} == {
            "clips": 0,
            "clips_left_out": 3,
            "groups": 0,
        }


def test_an_unknown_label_scores_zero_and_a_class_without_clips_is_left_out():
    scores = scores_of(predictions_table(["a", "untested"], ["a", "new"], [[2, 0], [1, 0]]))
    assert scores["accuracy", "new"].value == scores["average_precision", "new"].value == 0
    assert scores["accuracy", None].value == scores["average_precision", None].value == 0.5
    assert scores["clips", "untested"].value == 0
    assert ("accuracy", "untested") not in scores


def test_one_clip_gives_a_wide_interval():
    score = scores_of(predictions_table(["a", "b"], ["a"], [[1, 0]]))["accuracy", None]
    assert (score.value, score.high) == (1, 1)
    assert score.low < 0.25


def test_a_perfect_score_on_few_clips_is_not_certain():
    table = predictions_table(["a", "b"], ["a", "b"] * 5, [[1, 0], [0, 1]] * 5)
    assert scores_of(table)["accuracy", None].low == pytest.approx(0.722, abs=1e-3)  # Wilson


def test_copies_within_a_group_do_not_narrow_the_interval():
    single = random_predictions(list("ab"), 40, seed=0)
    outcomes = Outcomes.of(single)
    labels = np.repeat([outcomes.classes[label] for label in outcomes.labels], 10).tolist()
    copied = predictions_table(list("ab"), labels, np.repeat(outcomes.scores, 10, axis=0))
    grouped = {clip: str(row // 10) for row, clip in enumerate(copied["clip"].to_pylist())}

    def width(table, groups=None):
        score = scores_of(table, groups)["accuracy", None]
        return score.high - score.low

    assert width(copied, grouped) == pytest.approx(width(single), rel=0.15)
    assert width(copied) < 0.4 * width(single)


@pytest.mark.parametrize("clips", [12, 60])
def test_intervals_cover_the_truth(clips):
    truth = scores_of(random_predictions(list("abc"), 6000, seed=999))["accuracy", None].value
    runs = [scores_of(random_predictions(list("abc"), clips, seed)) for seed in range(60)]
    covered = [run["accuracy", None].low <= truth <= run["accuracy", None].high for run in runs]
    assert np.mean(covered) >= 0.9


def test_scores_depend_on_the_seed_but_not_on_the_order_of_rows():
    table = random_predictions(list("abc"), 50, seed=1)
    assert scores_of(table) == scores_of(table.take(np.arange(50)[::-1]))
    assert scores_of(table) != scores_of(table, seed=1)


def test_evidence_iou_averages_frames_then_clips():
    table = predictions_table(["a", "b"], ["a", "a", "b", "b"], np.eye(2)[[0, 0, 1, 1]])
    half_right, exact, missed, _ = table["clip"].to_pylist()
    box, beside = [0, 0, 10, 10], [5, 0, 10, 10]
    rows = [(half_right, 1, *beside), (half_right, 0, *box), (exact, 7, *box), (exact, 8, *beside)]
    evidence = pa.table(list(zip(*rows, strict=True)), schema=EVIDENCE)
    boxes = {
        half_right: (np.arange(4), np.array([box] * 4)),
        exact: (np.array([7, 7]), np.array([beside, box])),
        missed: (np.arange(2), np.array([box] * 2)),
    }
    score = scores_of(table, evidence=evidence, boxes=boxes)["evidence_iou", None]
    assert score.value == pytest.approx(((1 + 1 / 3) / 4 + 1 + 0) / 3)


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    probability = np.repeat([0.75, 1.0], 4)
    assert calibration_error(probability, np.array([1, 1, 1, 0, 1, 1, 0, 0], bool)) == 0.25


def test_paired_differences_use_shared_clips_and_are_tighter_than_unpaired_ones():
    first = random_predictions(list("ab"), 200, seed=0)
    labels, scores = first["label"].to_pylist(), Outcomes.of(first).scores.copy()
    scores[:16] = [[label == "a", label == "b"] for label in labels[:16]]
    second = predictions_table(list("ab"), labels, scores).slice(0, 190)
    found = paired_differences({"first": first, "second": second}, own_groups(first), 0)
    gain = next(d for d in found if (d.experiment, d.metric) == ("second", "accuracy"))
    before, after = (scores_of(t)["accuracy", None] for t in (first.slice(0, 190), second))
    assert gain.clips == 190
    assert gain.estimate.value == pytest.approx(after.value - before.value)
    assert gain.estimate.high - gain.estimate.low < 0.6 * (before.high - before.low)
