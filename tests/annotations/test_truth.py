"""From observations to each recording's bouts."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wildact.annotations.ethogram import Ethogram, scorers_of, settle
from wildact.annotations.intervals import covers, intersection, intervals, lasting, union
from wildact.annotations.matching import match_recordings
from wildact.annotations.observation import Bout, Observation
from wildact.core.errors import WildactError

VIDEOS = {
    "a": "/data/day1/cam.mp4",
    "b": "/data/day2/cam.mp4",
    "early": "/data/Café.mov",
    "late": "/data/Café.mov",
    "solo": "/data/solo.mp4",
}


def seen(*bouts, **fields):
    return Observation("a file", [Bout(*bout) for bout in bouts], **fields)


def matched(*observations, notes=None):
    return match_recordings(observations, VIDEOS, lambda _: 10, [] if notes is None else notes)


def settled(*observations):
    found = settle(observations, (0, 20), scorers_of(observations))
    return {label: own.tolist() for label, own in found.bouts.items()}, found.watched.tolist()


@pytest.mark.parametrize(
    ("fields", "clips"),
    [
        ({"videos": [r"D:\lab\DAY2\cam.MP4"]}, ["b"]),
        ({"videos": ["/home/x/Cafe\u0301.avi"]}, ["early", "late"]),
        ({"clip": "late"}, ["late"]),
        ({"names": ["a live observation", "solo"]}, ["solo"]),
        ({"videos": ["sound.wav"], "names": ["solo"]}, ["solo"]),
    ],
)
def test_recordings_are_found_by_name(fields, clips):
    assert list(matched(seen(**fields))) == clips


def test_no_match_is_named_and_two_stop_the_run():
    notes = []
    found = matched(seen(clip="a"), seen(videos=["gone.mp4"], names=["solo"]), notes=notes)
    assert list(found) == ["a"] and "gone.mp4 (a file)" in notes[0]
    with pytest.raises(WildactError, match=r"a file: 'x/cam\.mp4' matches 2 files"):
        matched(seen(videos=["x/cam.mp4"]))
    with pytest.raises(WildactError, match="both match one recording"):
        matched(seen(videos=["/x/mon/solo.mp4"]), seen(videos=["/x/tue/solo.mp4"]))
    found = matched(
        seen(videos=["/x/data/solo.mp4"]), seen(videos=["/x/old/solo.mp4"]), notes=notes
    )
    assert len(found["solo"]) == 1 and "/x/old/solo.mp4" in notes[-1]


def test_an_old_export_of_two_files_takes_their_lengths_from_them():
    both = {"videos": ["solo.mp4", "day1/cam.mp4"]}
    [part] = matched(seen((12, 13, "rear"), total=20, **both))["a"]
    assert [bout[:2] for bout in part.bouts] == [(2, 3)]
    with pytest.raises(WildactError, match="unclear which file"):
        matched(seen((12, 13, "rear"), total=30, **both))


def test_raters_vote_where_they_watched_and_on_what_they_score():
    found, watched = settled(
        seen((0, 4, "rear"), (15, 16, "rear"), (1, 2, "lick"), rater="a"),
        seen((2, 6, "rear"), rater="b", watched=[(0, 10)]),
        seen((3, 8, "rear"), rater="c", watched=[(0, 10)]),
    )
    assert found == {"lick": [[1, 2]], "rear": [[2, 6], [15, 16]]}
    assert watched == [[0, 20]]


def test_observations_of_different_subjects_add_up():
    assert settled(seen((0, 4, "rear", "x")), seen((3, 6, "rear", "y")))[0] == {"rear": [[0, 6]]}


def test_a_proposal_counts_only_where_it_was_checked():
    bouts = (1, 3, "rear"), (9, 12, "rear")
    with pytest.raises(WildactError, match="marked `checked`"):
        matched(seen(*bouts, clip="a", proposed=True))
    [checked] = matched(seen(*bouts, (8, 11, "checked"), clip="a", proposed=True))["a"]
    assert settled(checked) == ({"rear": [[9, 11]]}, [[8, 11]])
    corrected, _ = settled(seen((5, 8.5, "rear"), (10, 14, "lick")), checked)
    assert corrected == {"lick": [[11, 14]], "rear": [[5, 8], [9, 11]]}


def test_two_spellings_of_a_behaviour_stop_the_run():
    with pytest.raises(WildactError, match="spell them alike"):
        scorers_of([seen((0, 1, "Rear")), seen((0, 1, "rear"))])


def test_touching_is_not_overlapping():
    bouts = [(0, 2, "a"), (2, 4, "b"), (3, 3, "c"), (4.1, 4.1, "d")]
    assert Ethogram.of([Bout(*b) for b in bouts], intervals([0, 9])).overlaps() == {("b", "c")}


def test_points_that_are_near_stay_apart():
    assert len(lasting(intervals([[1, 1], [1.4, 1.4], [5, 5]]))) == 3


stretches = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)).map(sorted), max_size=6)


@given(stretches, stretches)
@settings(max_examples=100, derandomize=True)
def test_sets_of_time_equal_brute_force(first, second):
    moments = np.arange(31) + 0.5
    one, other = ([any(a < t < b for a, b in each) for t in moments] for each in (first, second))
    sets = intervals(first), intervals(second)
    for found, expected in ((union(sets), np.logical_or), (intersection(*sets), np.logical_and)):
        assert covers(found, moments).tolist() == expected(one, other).tolist()
        assert (np.diff(found.ravel()) > 0).all()
