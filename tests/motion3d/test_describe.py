from dataclasses import replace

import numpy as np
import pytest
from support.stereo_scenes import WALK, filmed, grey_views
from support.videos import footage_of, scene, write_video

from wildact.core.features import LocalFeatures
from wildact.demo.script import Shot
from wildact.features import hof
from wildact.features.motion3d import upright
from wildact.features.motion3d.describe import describe
from wildact.features.motion3d.detect import detect
from wildact.features.motion3d.variants import VARIANTS
from wildact.geometry.rig import generic_rig
from wildact.geometry.scene_flow.estimate import estimate_scene_flow
from wildact.settings.defaults import defaults
from wildact.settings.stages import (
    InterestPointSettings,
    Motion3dSettings,
    SceneFlowSettings,
    WorkingSettings,
)

WORKING = WorkingSettings(**defaults()["working"])
DETECTION = InterestPointSettings(**defaults()["interest_points"])
SETTINGS = Motion3dSettings(**defaults()["motion3d"])
RISE = Shot(action="stand_up", frames=14, fps=10, azimuth=20, baseline=0.25)


@pytest.fixture
def clip(tmp_path):
    """A shot's footage, fields and points."""

    def make(shot):
        frames = [np.hstack(pair) for pair in grey_views(shot)]
        video = write_video(tmp_path / f"{abs(hash(shot))}.mp4", frames, fps=shot.fps)
        footage, fields = footage_of(video, layout="side-by-side"), filmed(shot)[1]
        return footage, fields, list(detect(footage, fields, WORKING, DETECTION))

    return make


def joined(chunks):
    return LocalFeatures.concatenate(list(chunks))


def sectors(features):
    """The share of motion that goes up, right, down and left."""
    return (features.vector**2).reshape(len(features), 9, 4, -1).sum(axis=(1, 3)).mean(axis=0)


def test_every_variant_describes_the_same_points_on_the_actor(clip):
    shot = replace(WALK, rig="converged", camera_motion="pan", shift=0.04)
    made = clip(shot)
    names = [name for name in VARIANTS if name != "hof"]
    first, *others = (joined(describe(*made, name, WORKING, SETTINGS)) for name in names)
    assert all(np.array_equal(first.x, other.x) for other in others)
    assert set(first.frame) == {0, 2, 4, 6}
    x, y, width, height = np.array([filmed(shot)[0].box(n) for n in first.frame]).T
    on_actor = (abs(first.x - x - width / 2) < width) & (abs(first.y - y - height / 2) < height)
    assert on_actor.mean() > 0.9


def test_a_pan_shows_only_if_the_cameras_motion_is_kept(clip):
    still, panned = (
        clip(WALK),
        clip(replace(WALK, rig="converged", camera_motion="pan", shift=0.04)),
    )
    kept = SETTINGS.model_copy(update={"camera_motion": "keep"})
    expected, removed, left_in = (
        sectors(joined(describe(*made, "motion3d", WORKING, settings)))
        for made, settings in ((still, SETTINGS), (panned, SETTINGS), (panned, kept))
    )
    assert np.abs(removed - expected).sum() < 0.5 * np.abs(left_in - expected).sum()


def test_standing_goes_up_and_sitting_goes_down_in_3d_and_in_2d(clip):
    for shot, sector in ((RISE, 0), (replace(RISE, action="sit_down"), 2)):
        made = clip(shot)
        assert sectors(joined(describe(*made, "motion3d", WORKING, SETTINGS))).argmax() == sector
        assert (
            sectors(joined(hof.describe(made[0], WORKING, DETECTION, SETTINGS))).argmax() == sector
        )


def test_upright_features_ignore_the_viewpoint_but_not_up_and_down(clip):
    elsewhere = replace(RISE, azimuth=-100, elevation=25, baseline=0.35)
    front, side, sitting = (
        joined(upright.describe(*clip(shot), WORKING)).vector.mean(axis=0, dtype=float)
        for shot in (RISE, elsewhere, replace(RISE, action="sit_down"))
    )
    assert len(front) == sum(upright.CHANNELS.values())
    assert np.linalg.norm(front - side) < 0.4 * np.linalg.norm(front - sitting)


def test_speed_is_per_second_whatever_the_frame_rate(clip):
    fast, slow = (
        joined(describe(*clip(shot), "motion3d_unnormalised", WORKING, SETTINGS)).vector
        for shot in (WALK, replace(WALK, fps=15, frames=5))
    )
    assert (fast**2).sum(axis=1).mean() == pytest.approx((slow**2).sum(axis=1).mean(), rel=0.15)


@pytest.mark.parametrize("detector", ["dense", "harris3.5d", "harris4d"])
@pytest.mark.parametrize("still", [False, True])
def test_tiny_short_and_still_clips_give_finite_features_or_none(tmp_path, detector, still):
    frames = scene(10, 32, 24)[[0] * 10 if still else slice(None)]
    video = write_video(tmp_path / "a.mp4", np.concatenate([frames, np.roll(frames, -2, 2)], 2), 60)
    footage = footage_of(video, layout="side-by-side")
    flow = SceneFlowSettings(**defaults()["scene_flow"])
    fields = list(estimate_scene_flow(footage, generic_rig(32, 24), flow))
    detection = DETECTION.model_copy(update={"detector": detector})
    points = list(detect(footage, fields, WORKING, detection))
    chunks = [
        *describe(footage, fields, points, "motion3d_pca", WORKING, SETTINGS),
        *upright.describe(footage, fields, points, WORKING),
        *hof.describe(footage, WORKING, detection, SETTINGS),
    ]
    assert all(np.isfinite(chunk.vector).all() for chunk in chunks)
    assert not still or not sum(map(len, chunks))
