"""What needs no network."""

import sys

import numpy as np
import pytest

from wildact.core.errors import WildactError
from wildact.core.extras import require_networks
from wildact.regions.people import link
from wildact.settings.defaults import defaults
from wildact.settings.stages import PeopleSettings

SETTINGS = PeopleSettings(**defaults()["people"])


def linked(*frames):
    """Each frame is a list of (x, y, width, height, confidence)."""
    tables = [np.reshape(frame, (-1, 5)).astype(float) for frame in frames]
    return link([(table[:, :4], table[:, 4]) for table in tables], len(frames), SETTINGS)


def test_a_runner_is_followed_past_a_bystander_and_through_a_miss():
    runner = [(60 * key, 10, 40, 100, 0.9) for key in range(5)]
    bystander = (130, 20, 15, 40, 0.99)
    boxes, prior = linked(
        *([bystander] if key == 2 else [bystander, runner[key]] for key in range(5))
    )
    np.testing.assert_allclose(boxes, [np.array(runner)[:, :4], [bystander[:4]] * 5])
    assert prior[0] == pytest.approx(0.9 * 4 / 5)
    assert prior[1] < prior[0]


def test_duplicates_and_doubtful_boxes_are_dropped():
    boxes, _ = linked([(1, 0, 40, 100, 0.8), (0, 0, 40, 100, 0.9), (200, 0, 40, 100, 0.1)])
    assert boxes.tolist() == [[[0, 0, 40, 100]]]


def test_a_tube_ends_some_time_after_its_person_leaves():
    [boxes], _ = linked([(0, 0, 40, 100, 0.9)], *[[]] * 9)
    assert np.isfinite(boxes[:, 0]).tolist() == [True] * 4 + [False] * 6


def test_nobody_gives_no_tube():
    assert len(linked([], [])[0]) == 0


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(WildactError, match=r"pip install \"wildact\[pretrained\]\""):
        require_networks()
