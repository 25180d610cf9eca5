import numpy as np
import pytest

from wildact.classifiers.familiarity import Familiarity


def clips(rng, count, shift=0):
    return {"look": (rng.normal(size=(count, 30)) + shift).astype(np.float32)}


def test_it_flags_other_footage_and_little_of_its_own():
    rng = np.random.default_rng(0)
    known = Familiarity.fit(clips(rng, 200), {"look": 1}, np.arange(200) // 4)
    own, other = (known.distances(clips(rng, 500, shift)) for shift in (0, 1.5))
    assert np.mean(own > 1) < 0.15
    assert np.mean(other > 1) > 0.95
    assert known.ceiling(other[other > 1]).max() < 0.5
    assert np.median(known.ceiling(own)) > 0.9


@pytest.mark.parametrize("groups", [np.arange(80) // 2, np.arange(80)])
def test_twins_do_not_narrow_it(groups):
    rng = np.random.default_rng(0)
    twins = {"look": clips(rng, 40)["look"].repeat(2, axis=0)}
    known = Familiarity.fit(twins, {"look": 1}, groups)
    assert np.mean(known.distances(clips(rng, 200)) > 1) < 0.2


def test_takes_that_are_nearly_alike_do_not_make_the_next_one_unfamiliar():
    rng = np.random.default_rng(0)
    known = Familiarity.fit({"look": clips(rng, 12)["look"] / 50}, {"look": 1}, np.arange(12))
    assert known.distances({"look": clips(rng, 50)["look"] / 20}).max() < 1
    assert known.distances({"look": clips(rng, 50)["look"] / 2}).min() > 2
