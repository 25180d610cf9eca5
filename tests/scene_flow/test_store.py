import weakref
from dataclasses import replace

import numpy as np
import pytest
from support.stereo_scenes import WALK, degrees, filmed, grey_views
from support.videos import footage_of, write_video

from wildact.core.errors import ClipRejected
from wildact.geometry.rig import Rig, generic_rig
from wildact.geometry.scene_flow.estimate import estimate_scene_flow, scene_flow
from wildact.geometry.scene_flow.store import read_scene_flow, write_scene_flow
from wildact.settings.defaults import defaults
from wildact.settings.stages import SceneFlowSettings
from wildact.storage.artifact import Artifact
from wildact.video.frames import Frame

SETTINGS = SceneFlowSettings(**defaults()["scene_flow"])


def stored(fields, folder):
    write_scene_flow(Artifact(folder / "scene_flow.parquet"), fields)
    return read_scene_flow(folder / "scene_flow.parquet")


def test_fields_come_back_as_they_were_written(tmp_path):
    _, fields = filmed(replace(WALK, rig="rough", camera_motion="handheld"))
    x, y = np.random.default_rng(0).uniform(0, [[WALK.width], [WALK.height]], (2, 3000))
    for written, read in zip(fields, stored(fields, tmp_path), strict=True):
        np.testing.assert_allclose(read.parallax, written.parallax, atol=0.13)
        np.testing.assert_allclose(read.motion, written.motion, atol=0.04)
        np.testing.assert_array_equal(read.camera_motion, written.camera_motion)
        np.testing.assert_array_equal(read.reliable(x, y), written.reliable(x, y))
        assert np.median(np.abs(read.sample(x, y)[0] - written.sample(x, y)[0])) < 0.03


def test_fields_are_found_by_frame_number_in_any_order(tmp_path):
    field = filmed(WALK)[1][0]
    fields = stored((replace(field, frame=n) for n in range(5, 45)), tmp_path)
    assert len(fields) == 40
    assert [fields[n].frame for n in (44, 5, 21, -1)] == [44, 5, 21, 44]
    assert [field.frame for field in fields[:8]] == [5, 6, 7]
    with pytest.raises(IndexError, match="frames 5 to 44, not 0"):
        fields[0]


def test_a_cut_and_scaled_clip_keeps_the_sources_frames_and_pixels(tmp_path):
    film, _ = filmed(WALK)
    video = write_video(tmp_path / "a.mp4", [np.hstack(pair) for pair in grey_views(WALK)], fps=30)
    footage = footage_of(video, layout="side-by-side", start=0.06)
    settings = SETTINGS.model_copy(update={"max_pixels": 400 * 225})
    fields = stored(estimate_scene_flow(footage, Rig(**film.calibration(0)), settings), tmp_path)
    assert fields.frames == [2, 3, 4, 5, 6, 7]
    truth = film.truth(4)
    y, x = np.nonzero(truth.actor)
    position, velocity = fields[4].sample(x, y)
    assert np.median(np.abs(position - truth.position[y, x])) < 0.05
    assert np.median(degrees(velocity, truth.velocity[y, x])) < 15


@pytest.mark.parametrize(
    ("frames", "layout", "message"), [(3, None, "two views"), (1, "side-by-side", "2 frames")]
)
def test_a_clip_without_two_views_and_two_frames_is_rejected(tmp_path, frames, layout, message):
    video = write_video(tmp_path / "a.mp4", [np.hstack(p) for p in grey_views(WALK)[:frames]])
    with pytest.raises(ClipRejected, match=message):
        estimate_scene_flow(footage_of(video, layout=layout), generic_rig(480, 270), SETTINGS)


def test_only_a_few_frames_are_held_at_once():
    pictures = []

    def frames():
        for n in range(20):
            left, right = (view.copy() for view in grey_views(WALK)[n % 2])
            pictures.append(weakref.ref(left))
            yield Frame(n, n / 30, left, right)

    for field in scene_flow(frames(), filmed(WALK)[1][0].lattice, reach=2):
        assert len(pictures) <= field.frame + 5
        assert sum(picture() is not None for picture in pictures) <= 3
