import numpy as np
import pytest

from wildact.core.features import LocalFeatures
from wildact.core.regions import Regions
from wildact.model.evidence import best_region

BOXES = {
    "both": ((0, 0, 300, 100), 1.0),
    "bystander": ((10, 10, 40, 80), 0.9),
    "actor": ((200, 10, 40, 80), 0.7),
    "hand": ((200, 20, 20, 25), 0.1),
}
REGIONS = Regions(
    np.array([0]),
    np.float32([[box] for box, _ in BOXES.values()]),
    np.float32([prior for _, prior in BOXES.values()]),
)


@pytest.mark.parametrize(
    ("votes", "chosen"),
    [((-0.2, 1, 0.6), "actor"), ((1, -0.1, -0.1), "bystander"), ((-1, -1, -1), "both")],
)
def test_the_box_is_the_whole_of_whoever_speaks_for_the_label(votes, chosen):
    """The votes are on the bystander, on the actor's hand and on the actor's leg."""
    x, y = np.float32([(30, 50), (210, 30), (220, 80)]).T
    features = LocalFeatures(np.zeros(3, np.int32), x, y, np.empty((3, 0)))
    best = best_region(REGIONS, [(features, np.array(votes))], np.full(len(BOXES), "motion"))
    assert list(BOXES)[best] == chosen


def test_a_candidate_that_follows_no_actor_only_refines_the_box():
    boxes = np.float32([[(200, 10, 40, 80)], [(198, 5, 46, 90)], [(150, 10, 90, 80)]])
    regions = Regions(np.array([0]), boxes, np.float32([0.5, 0.7, 1]))
    votes = [
        (
            LocalFeatures(np.zeros(1, np.int32), *np.float32([[210], [30]]), np.empty((1, 0))),
            np.ones(1),
        )
    ]
    assert best_region(regions, votes, np.array(["motion", "anything", "anything"])) == 1
    assert best_region(regions, votes, np.full(3, "anything")) == 2


def test_a_detected_person_is_boxed_whole_although_only_a_hand_speaks():
    hand = LocalFeatures(np.zeros(1, np.int32), *np.float32([[210], [30]]), np.empty((1, 0)))
    for covers, chosen in (("motion", "hand"), ("actor", "actor")):
        kinds = np.array(["anything", covers, covers, "motion"])
        assert list(BOXES)[best_region(REGIONS, [(hand, np.ones(1))], kinds)] == chosen
