import numpy as np

from wildact.core.regions import Regions
from wildact.regions.consensus import combine


def source(lefts, priors, frames=(0, 9)):
    boxes = np.array([[[left, 0, 10, 10]] * len(frames) for left in lefts], np.float32)
    return Regions(np.array(frames, np.int32), boxes, np.array(priors, np.float32))


def test_the_place_that_sources_agree_on_wins():
    joined = combine([source([0, 50], [1, 0.9]), source([100, 51], [1, 0.9], frames=(2, 5, 7))])
    assert len(joined) == 4 and joined.prior.max() == 1
    assert set(np.argsort(joined.prior)[2:]) == {1, 3}


def test_a_trusted_source_wins_only_when_it_is_confident():
    others = [source([0], [0.8]), source([1], [1])]
    winners = [
        combine([*others, source([50], [confidence])], [1, 1, 4]).prior.argmax()
        for confidence in (0.95, 0.1)
    ]
    assert winners == [2, 1]


def test_absence_counts_against_a_candidate_and_zero_priors_are_usable():
    regions = source([0, 0, 0], [0, 0, 0])
    regions.boxes[1, 1] = regions.boxes[2] = np.nan
    prior = combine([regions]).prior
    assert prior[0] == 1 and 0.3 < prior[1] < 0.8 and prior[2] == 0
