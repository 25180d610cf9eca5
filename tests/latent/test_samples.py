import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from planted_regions import planted
from pydantic import ValidationError
from scipy.sparse import csr_array

from wildact.classifiers import latent
from wildact.core.errors import WildactError
from wildact.encoding.encoded import Encoded, Sample
from wildact.settings.defaults import defaults
from wildact.settings.svm import LatentSettings
from wildact.storage.state import flatten, unflatten


def settings(name, **changes):
    return LatentSettings(**defaults()["classifiers"][name] | {"iterations": 25} | changes)


def problem(clips, regions=True, seed=0):
    """Two kinds of feature, one sparse and one dense."""
    bags, labels, truth = planted(clips, signal=0.8, seed=seed)
    samples = [
        Sample(
            {
                "words": Encoded(bag.whole, csr_array(bag.regions) if regions else None),
                "fisher": Encoded(-bag.whole, -bag.regions if regions else None),
            },
            np.full(6, 0.5, np.float32) if regions else None,
        )
        for bag in bags
    ]
    return samples, labels, truth


@pytest.mark.parametrize("name", ["global", "lsvm", "sclsvm"])
def test_each_entry_learns_and_survives_saving(name):
    samples, labels, _ = problem(45, regions=name != "global")
    fitted = latent.fit(samples, labels, np.arange(45) // 2, settings(name), seed=0)
    loaded = latent.load(unflatten(*flatten(fitted.state())))
    samples, labels, truth = problem(30, regions=name != "global", seed=1)
    scores = loaded.scores(samples)
    np.testing.assert_array_equal(scores, fitted.scores(samples))
    assert (loaded.probabilities(scores).argmax(axis=1) == labels).mean() >= 0.8
    assert json.loads(json.dumps(fitted.summary)) == loaded.summary
    if name != "global":
        assert (loaded.locate(samples, labels) == truth).mean() >= 0.9
        own, other = (loaded.roi_similarity(samples, (labels + k) % 3) for k in (0, 1))
        assert own.mean() > other.mean() + 0.2


@pytest.mark.parametrize("groups", [[0, 0, 0], [0, 1, 2]])
def test_one_clip_a_class_is_enough(groups):
    samples, labels, _ = problem(3)
    fitted = latent.fit(samples, labels, np.array(groups), settings("sclsvm"), seed=0)
    np.testing.assert_array_equal(fitted.scores(samples).argmax(axis=1), labels)


def test_clips_without_any_feature_give_even_chances():
    empty = Encoded(np.zeros(50, np.float32), csr_array((2, 50), dtype=np.float32))
    samples = [Sample({"words": empty})] * 6
    fitted = latent.fit(samples, np.arange(6) % 2, np.arange(6), settings("sclsvm"), seed=0)
    np.testing.assert_allclose(fitted.probabilities(fitted.scores(samples)), 0.5)


def test_missing_regions_and_contradictory_settings_are_refused():
    samples, labels, _ = problem(6, regions=False)
    with pytest.raises(WildactError, match="needs candidate regions"):
        latent.fit(samples, labels, np.arange(6), settings("lsvm"), seed=0)
    with pytest.raises(ValidationError, match="no similarity term"):
        settings("lsvm", similarity=[1])
    with pytest.raises(ValidationError, match="at least 2 folds"):
        settings("sclsvm", folds=0)


def test_prediction_loads_neither_numba_nor_scikit_learn():
    samples, labels, _ = problem(6)
    state = latent.fit(samples, labels, np.arange(6), settings("lsvm"), seed=0).state()
    script = (
        "import pickle, sys; from wildact.classifiers.latent import load;"
        "state, samples = pickle.load(sys.stdin.buffer); load(state).locate(samples, [0] * 6);"
        "assert not {'numba', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], input=pickle.dumps((state, samples)), check=True)
