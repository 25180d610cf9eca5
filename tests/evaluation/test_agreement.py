import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, f1_score, precision_score, recall_score

from wildact.annotations.ethogram import Ethogram
from wildact.annotations.intervals import intervals, match, runs
from wildact.evaluation.agreement import score_bouts
from wildact.evaluation.metrics import estimates

STEPS = 1200


def random_mask(rng, changes=40):
    return np.cumsum(np.isin(np.arange(STEPS), rng.choice(STEPS, changes))) % 2 == 1


def ethogram(masks):
    return Ethogram({k: runs(v) / 10 for k, v in masks.items()}, intervals([0, STEPS / 10]))


def brute_matches(true, found):
    shares = sorted(
        (-(min(b, d) - max(a, c)) / (max(b, d) - min(a, c)), i, j)
        for i, (a, b) in enumerate(true)
        for j, (c, d) in enumerate(found)
    )
    pairs = {}
    for share, i, j in shares:
        if -share >= 0.25 and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


@pytest.mark.parametrize("seed", range(20))
def test_matching_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    true, found = runs(random_mask(rng)), runs(random_mask(rng, 60))
    assert dict(match(true, found).tolist()) == brute_matches(true.tolist(), found.tolist())


def test_scores_equal_scikit_learns_and_brute_force():
    rng = np.random.default_rng(0)
    true, found = ({c: {k: random_mask(rng) for k in "xy"} for c in "abc"} for _ in range(2))
    together, apart = score_bouts(
        *({c: ethogram(m) for c, m in s.items()} for s in (true, found)), {}, 0
    )
    scores = estimates(together)
    measures = {"precision": precision_score, "recall": recall_score, "frame_f1": f1_score}
    for metric, measure in (measures | {"kappa": cohen_kappa_score}).items():
        joined = ([np.concatenate([s[c][k] for c in "abc"]) for s in (true, found)] for k in "xy")
        expected = [measure(*pair) for pair in joined]
        values = [scores[metric, label].value for label in ("x", "y", None)]
        assert values == pytest.approx([*expected, np.mean(expected)])
        assert scores[metric, None].low < values[2] < scores[metric, None].high
    pairs = [[runs(s[c][k]).tolist() for s in (true, found)] for c in "abc" for k in "xy"]
    hits, counts = (
        sum(len(brute_matches(*p)) for p in pairs),
        np.array([list(map(len, p)) for p in pairs]),
    )
    assert scores["bout_f1", None].value == pytest.approx(2 * hits / counts.sum())
    assert scores["false_bouts_per_hour", None].value == pytest.approx(
        (counts[:, 1].sum() - hits) * 10
    )
    assert scores["count_error", None].value == pytest.approx(np.abs(np.diff(counts)).mean())
    seconds = [abs(int(true[c]["x"].sum()) - int(found[c]["x"].sum())) / 10 for c in "abc"]
    assert scores["seconds_error", "x"].value == pytest.approx(np.mean(seconds))
    [own] = (
        r
        for r in apart.to_pylist()
        if (r["clip"], r["metric"], r["class"]) == ("b", "frame_f1", "y")
    )
    assert own["low"] < own["value"] == pytest.approx(f1_score(true["b"]["y"], found["b"]["y"]))


def test_time_that_nobody_watched_is_not_scored():
    true = Ethogram({"x": intervals([1, 2]), "tap": intervals([4, 4])}, intervals([0, 5]))
    found = Ethogram(
        {"x": intervals([[1, 2], [7, 9]]), "tap": intervals([4.3, 4.3])}, intervals([0, 10])
    )
    scores = estimates(score_bouts({"a": true}, {"a": found}, {}, 0)[0])
    assert scores["frame_f1", "x"].value == scores["bout_f1", None].value == 1
