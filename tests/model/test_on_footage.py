"""Bouts against the length of the file that they were scored on."""

import pytest
from support.videos import footage_of, scene, write_video

from wildact.annotations.observation import Bout, Observation
from wildact.core.errors import WildactError
from wildact.model.truth import on_footage


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("scored") / "six_seconds.mp4"
    write_video(path, scene(12), fps=2)
    return path


def until(end):
    return Observation("a file", [Bout(1, end, "walk", origin="row 2")], videos=["six_seconds.mp4"])


@pytest.mark.parametrize("end", [None, 3, 6, 6.5])
def test_only_a_bout_past_the_files_end_is_refused(video, end):
    footage = footage_of(video, end=end)
    assert on_footage(until(6.9), footage, 6) == until(6.9)
    with pytest.raises(WildactError, match=r"row 2: 'walk' lasts until 2000 s.* ends at 6 s"):
        on_footage(until(2000), footage, 6)


def test_a_header_that_the_footage_outlasts_refuses_nothing(video):
    assert on_footage(until(6), footage_of(video, end=3), 0.5) == until(6)
