import pyarrow as pa
import pytest

from wildact.evaluation.advice import advice, background_notes, suspect_labels
from wildact.storage.results import METRICS


def metrics(value, low):
    rows = [{"metric": "clips", "class": name, "value": 9} for name in "abcd"]
    rows.append({"metric": "accuracy", "value": value, "low": low, "high": 1})
    return pa.Table.from_pylist(rows, METRICS)


@pytest.mark.parametrize(("value", "step"), [(0.3, "Label more clips"), (0.9, "Test on more")])
def test_an_interval_that_includes_chance_names_the_next_step(value, step):
    [said] = advice(metrics(value, 0.2), dict.fromkeys("abcd", 9), [])
    assert "chance (25%)" in said and step in said


def test_a_good_result_gets_no_advice_but_for_a_small_class():
    assert not list(advice(metrics(0.9, 0.7), dict.fromkeys("abcd", 9), []))
    [said] = advice(metrics(0.9, 0.7), {"a": 9, "b": 2}, [])
    assert "b (2)" in said and "a (9)" not in said


def test_only_sure_contradictions_are_suspect():
    def row(clip, predicted, probability):
        return {"clip": clip, "label": "a", "predicted": predicted, "probability": probability}

    tested = [row("right", "a", 0.99), row("unsure", "b", 0.6), row("wrong", "b", 0.9)]
    predictions = pa.Table.from_pylist([each | {"scored": True} for each in tested])
    found = suspect_labels(predictions, [row("trained", "b", 0.95), row("right", "b", 0.85)])
    assert [each["clip"] for each in found] == ["trained", "wrong"]


def test_evidence_off_the_subjects_is_remarked_on():
    assert "Only 20%" in background_notes([0.1, 0.2, 0.3])[0]
    assert not background_notes([0.9, 0.2, 0.8])
