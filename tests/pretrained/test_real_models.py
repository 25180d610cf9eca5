"""The default models, on clips made from the portrait photograph that comes with Matplotlib."""

import numpy as np
import pytest
from matplotlib.cbook import get_sample_data
from PIL import Image
from support.videos import WORKING, footage_of, scene, write_video

from wildact.core.features import LocalFeatures
from wildact.core.regions import box_iou
from wildact.features import network
from wildact.networks.looking import key_frames
from wildact.regions import people
from wildact.settings.defaults import defaults
from wildact.settings.stages import NetworkSettings, PeopleSettings

pytestmark = pytest.mark.pretrained

PEOPLE = PeopleSettings(**defaults()["people"])


def portrait_clip(path, count=12, shade=120):
    """The photograph slides right. Returns the footage and its box in each frame."""
    photograph = Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)).resize((136, 160))
    frames = np.full((count, 240, 320, 3), shade, np.uint8)
    lefts = np.linspace(40, 120, count).astype(int)
    for frame, left in zip(frames, lefts, strict=True):
        frame[80:, left : left + 136] = photograph
    return footage_of(write_video(path, frames)), np.array([[x, 80, 136, 160] for x in lefts])


def embeddings(footage, **changes):
    settings = NetworkSettings(**defaults()["network"] | changes)
    return LocalFeatures.concatenate(list(network.describe(footage, WORKING, settings, PEOPLE)))


def test_embeddings_follow_the_content(tmp_path):
    first, second, other = (
        embeddings(footage).vector[0]
        for footage in (
            portrait_clip(tmp_path / "a.mp4")[0],
            portrait_clip(tmp_path / "b.mp4", shade=160)[0],
            footage_of(write_video(tmp_path / "c.mp4", scene(3, 32, 24))),
        )
    )
    assert first @ second > first @ other + 0.1


def test_each_window_gives_one_feature_at_its_middle(tmp_path):
    footage, _ = portrait_clip(tmp_path / "a.mp4", count=31)
    features = embeddings(footage, window_seconds=1, close_up=False)
    np.testing.assert_allclose(features.frame, [8, 23], atol=1)
    np.testing.assert_allclose([features.x[0], features.y[0]], [160, 120], atol=1)


def test_the_detector_follows_the_person(tmp_path):
    footage, truth = portrait_clip(tmp_path / "a.mp4", count=18)
    regions = people.propose(footage, WORKING, PEOPLE)
    assert box_iou(regions.at(footage.frames)[0], truth).mean() > 0.7
    assert regions.prior[0] > 0.8


def test_nobody_gives_the_whole_picture(tmp_path):
    footage = footage_of(write_video(tmp_path / "a.mp4", np.full((3, 24, 32, 3), 120, np.uint8)))
    regions = people.propose(footage, WORKING, PEOPLE)
    assert (regions.boxes.tolist(), regions.prior.tolist()) == ([[[0, 0, 32, 24]]], [0])


@pytest.mark.parametrize("at_key_frames", [False, True])
def test_the_close_up_is_placed_on_the_person(tmp_path, at_key_frames):
    footage, truth = portrait_clip(tmp_path / "a.mp4")
    features = embeddings(footage, at_key_frames=at_key_frames)
    searched = key_frames(footage, PEOPLE) if at_key_frames else footage.frames
    x, y, width, height = truth[min(searched, key=lambda frame: abs(frame - features.frame[1]))]
    assert abs(features.x[1] - (x + width / 2)) < 10
    assert abs(features.y[1] - (y + height / 2)) < 20
    assert 0.5 < features.vector[0] @ features.vector[1] < 0.99


def test_close_ups_and_candidates_share_the_detectors_work(tmp_path, monkeypatch):
    from wildact.networks.detector import Detector

    footage, _ = portrait_clip(tmp_path / "a.mp4", count=19, shade=90)
    detect, calls = Detector.__call__, []
    monkeypatch.setattr(Detector, "__call__", lambda *given: calls.append(1) or detect(*given))
    embeddings(footage)
    assert len(people.propose(footage, WORKING, PEOPLE).frames) == len(calls) == 3
