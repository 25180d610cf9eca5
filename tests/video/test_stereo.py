from dataclasses import astuple
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from support.videos import (
    add_stream,
    encode,
    footage_of,
    pictures_of,
    scene,
    write_frames,
    write_video,
)

from wildact.core.clip import Source
from wildact.core.errors import ClipRejected
from wildact.storage.artifact import Artifact
from wildact.video.footage import read_footage, write_footage
from wildact.video.glance import glance

LEFT, RIGHT = scene(12, 112, 64), scene(12, 112, 64, seed=1)
TRUTH = np.stack([LEFT, RIGHT], axis=1) @ [0.299, 0.587, 0.114]


def packed(layout, views=(LEFT, RIGHT)):
    frames = np.concatenate(views, axis=2 if "side" in layout else 1)
    if "half" in layout:
        return [cv2.resize(frame, (112, 64), interpolation=cv2.INTER_AREA) for frame in frames]
    return frames


def assert_is_the_pair(footage):
    assert (footage.width, footage.height, footage.stereo) == (112, 64, True)
    assert np.abs(pictures_of(footage, stereo=True) - TRUTH).mean() < 3
    assert np.abs(pictures_of(footage) - TRUTH[:, 0]).mean() < 3
    assert astuple(glance(footage.source))[:4] == (True, 112, 64, 12)


def write_tracks(path, *tracks, titles=()):
    with av.open(str(path), "w") as container:
        streams = [add_stream(container, frames[0].shape[1::-1]) for frames in tracks]
        for stream, title in zip(streams, titles, strict=False):
            stream.metadata["title"] = title
        for stream, frames in zip(streams, tracks, strict=True):
            encode(container, stream, frames)
    return path


LAYOUTS = ["side-by-side", "half-side-by-side", "top-bottom", "half-top-bottom"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_stated_layout(tmp_path, layout):
    path = write_video(tmp_path / "a.mp4", packed(layout))
    assert_is_the_pair(footage_of(path, layout=layout))
    assert not glance(Source(str(path))).stereo


@pytest.mark.parametrize("stated", [False, True])
@pytest.mark.parametrize("right_first", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_matroskas_tag_gives_layout_and_eye_order(tmp_path, layout, right_first, stated):
    modes = ["left_right", "right_left"] if "side" in layout else ["top_bottom", "bottom_top"]
    frames = packed(layout, (RIGHT, LEFT) if right_first else (LEFT, RIGHT))
    path = write_video(
        tmp_path / "a.mkv",
        frames,
        prepare=lambda s: s.metadata.update(stereo_mode=modes[right_first]),
    )
    assert_is_the_pair(footage_of(path, layout=layout if stated else None))


def test_h264s_own_tag(tmp_path):
    options = {"x264-params": "frame-packing=3"}
    path = write_video(tmp_path / "a.mp4", packed("half-side-by-side"), options=options)
    assert_is_the_pair(footage_of(path))


@pytest.mark.parametrize(("layout", "shape"), [("half-side-by-side", 2), ("half-top-bottom", 0.5)])
def test_half_views_whose_pixels_already_undo_the_squeeze(tmp_path, layout, shape):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(shape)

    path = write_video(tmp_path / "a.mp4", packed(layout), prepare=prepare)
    assert_is_the_pair(footage_of(path, layout=layout))


def test_a_layout_is_of_the_picture_as_shown(tmp_path):
    stored = np.rot90(packed("side-by-side"), -1, axes=(1, 2))
    path = write_video(tmp_path / "a.mp4", stored, prepare=lambda s: s.set_display_rotation(90))
    assert_is_the_pair(footage_of(path, layout="side-by-side"))


def test_two_files_one_of_them_upside_down(tmp_path):
    left = write_video(tmp_path / "l.mp4", LEFT)
    right = write_video(
        tmp_path / "r.mp4", RIGHT[:, ::-1, ::-1], prepare=lambda s: s.set_display_rotation(180)
    )
    footage = footage_of(left, right)
    write_footage(Artifact(tmp_path / "footage.parquet"), footage)
    assert_is_the_pair(read_footage(tmp_path / "footage.parquet", footage.source))


def test_two_folders(tmp_path):
    folders = write_frames(tmp_path / "l", LEFT), write_frames(tmp_path / "r", RIGHT)
    assert_is_the_pair(footage_of(*folders))


@pytest.mark.parametrize("layout", [None, "multiview"])
def test_two_tracks(tmp_path, layout):
    assert_is_the_pair(footage_of(write_tracks(tmp_path / "a.mp4", LEFT, RIGHT), layout=layout))


def test_track_titles_give_the_eye_order(tmp_path):
    path = write_tracks(tmp_path / "a.mkv", RIGHT, LEFT, titles=["Right eye", "Left eye"])
    assert_is_the_pair(footage_of(path))


def test_a_preview_track_is_no_view(tmp_path):
    path = write_tracks(tmp_path / "a.mp4", RIGHT[:, :32, :48], LEFT)
    assert np.abs(pictures_of(footage_of(path), stereo=True) - TRUTH[:, 0]).mean() < 3
    with pytest.raises(ClipRejected, match="different size: 112x64 and 48x32"):
        footage_of(path, layout="multiview")


def test_multiview_needs_two_views(tmp_path):
    with pytest.raises(ClipRejected, match="has one view"):
        footage_of(write_video(tmp_path / "a.mp4", LEFT), layout="multiview")


@pytest.mark.parametrize(
    ("right", "cause"), [(RIGHT[:, :48], "different size"), (RIGHT[:6], "different length")]
)
def test_views_that_do_not_match(tmp_path, right, cause):
    with pytest.raises(ClipRejected, match=f"l.mp4 has two views of {cause}"):
        footage_of(write_video(tmp_path / "l.mp4", LEFT), write_video(tmp_path / "r.mp4", right))


@pytest.mark.parametrize(("left", "right"), [(12, 11), (10, 12)])
def test_a_camera_that_stops_a_little_later(tmp_path, left, right):
    files = (
        write_video(tmp_path / "l.mp4", LEFT[:left]),
        write_video(tmp_path / "r.mp4", RIGHT[:right]),
    )
    pictures = pictures_of(footage_of(*files), stereo=True)
    assert np.abs(pictures - TRUTH[: min(left, right)]).mean() < 3


def test_cameras_at_different_rates_pair_by_time(tmp_path):
    left = write_video(tmp_path / "l.mp4", LEFT)
    assert_is_the_pair(footage_of(left, write_video(tmp_path / "r.mp4", RIGHT.repeat(2, 0), 30)))
