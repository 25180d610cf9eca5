import numpy as np

from wildact.classifiers import svm
from wildact.encoding.encoded import Encoded, Sample
from wildact.settings.config import load_config

SETTINGS = load_config({}).classifiers["mixed_svm"]


def weights(signals, each, seed, optional):
    """`signals` is how far apart each kind sets three classes; None for a kind that clips lack."""
    rng, labels = np.random.default_rng(seed), np.arange(3 * each) % 3

    def vector(label, signal):
        values = rng.normal(size=8) + (signal or 0) * np.eye(8)[label]
        return Encoded(values.astype(np.float32) * (signal is not None))

    samples = [Sample({name: vector(label, s) for name, s in signals.items()}) for label in labels]
    model = svm.fit(samples, labels, np.arange(len(labels)), SETTINGS, seed, optional)
    assert set(model.terms) == {name for name, own in model.summary["weights"].items() if own}
    return model.summary["weights"]


def test_a_kind_that_tells_the_classes_apart_joins():
    found = weights({"usual": 0, "sided": 5, "noise": 0}, 6, 0, {"sided": False, "noise": False})
    assert found["sided"] > 0.5
    assert found["noise"] == 0


def test_few_labels_do_not_chase_noise():
    noise = dict.fromkeys("abcde", 0)
    found = [weights({"usual": 1.5} | noise, 3, n, dict.fromkeys(noise, False)) for n in range(20)]
    assert sum(each["usual"] < 1 for each in found) <= 3


def test_a_presumed_kind_counts_at_once_unless_the_clips_lack_it():
    found = weights({"usual": 2, "near": 2, "absent": None}, 2, 0, {"near": True, "absent": True})
    assert found["near"] > 0.1
    assert "absent" not in found
