import numpy as np
import pytest
from support.videos import footage_of, scene, texture, write_video

from wildact.core.regions import box_iou
from wildact.regions.objectness.propose import propose
from wildact.settings.defaults import defaults
from wildact.settings.stages import ObjectnessSettings, WorkingSettings

WORKING = WorkingSettings(pixels=320 * 240, fps=15)
FRAMES = np.arange(13)


def regions_of(video, **changes):
    settings = ObjectnessSettings(**defaults()["objectness"] | changes)
    return propose(footage_of(video, working=WORKING), WORKING, settings)


def walk(path, look, pan=0):
    """A 60 x 130 figure crosses a dull backdrop. Returns the video and its (13, 4) true boxes."""
    backdrop = texture(400, 240, grain=12) // 3 + 60
    boxes = np.array([(40 + 4 * n, 60, 60, 130) for n in FRAMES])
    frames = np.array([backdrop[:, pan * n : pan * n + 320] for n in FRAMES])
    for frame, (x, y, width, height) in zip(frames, boxes, strict=True):
        frame[y : y + height, x : x + width] = look
    return write_video(path, frames), boxes


def overlaps(regions, truth):
    return box_iou(regions.at(FRAMES), truth).mean(axis=1)


def test_the_papers_cues_alone_find_a_coloured_figure(tmp_path):
    video, truth = walk(tmp_path / "red.mp4", (220, 40, 40))
    regions = regions_of(video, motion=False, framing=False)
    assert overlaps(regions, truth)[:3].min() > 0.5
    assert 10 <= len(regions) <= 50


@pytest.mark.parametrize("pan", [0, 3])
def test_motion_puts_a_camouflaged_figure_first(tmp_path, pan):
    video, truth = walk(tmp_path / "hidden.mp4", texture(60, 130, 5, grain=12) // 3 + 60, pan)
    assert overlaps(regions_of(video), truth)[0] > 0.6
    assert overlaps(regions_of(video, motion=False), truth)[0] < 0.4


def test_regions_are_steady_distinct_ordered_and_repeatable(tmp_path):
    video, _ = walk(tmp_path / "red.mp4", (220, 40, 40))
    regions = regions_of(video, regions=8)
    boxes = regions.at(FRAMES)
    assert len(regions) == 8
    assert box_iou(boxes[0, 1:], boxes[0, :-1]).min() > 0.75
    between = box_iou(regions.boxes[:, None], regions.boxes).mean(axis=2)
    assert between[~np.eye(8, dtype=bool)].max() <= 0.7501
    assert regions.prior[0] == 1
    assert (np.diff(regions.prior) <= 0).all()
    np.testing.assert_array_equal(regions.boxes, regions_of(video, regions=8).boxes)


@pytest.mark.parametrize(
    ("frames", "fps"),
    [
        pytest.param(scene(10, 32, 24), 60, id="tiny and short"),
        pytest.param(scene(10, 48, 160), 15, id="portrait"),
        pytest.param(scene(10, 400, 20), 30, id="a strip"),
        pytest.param(scene(1).repeat(10, axis=0), 15, id="still"),
        pytest.param(np.full((10, 48, 64, 3), 128, np.uint8), 15, id="blank"),
        pytest.param(scene(20)[..., 0], 2, id="grey, with more boxes than are clustered"),
    ],
)
def test_awkward_clips_give_boxes_inside_the_picture(tmp_path, frames, fps):
    regions = regions_of(write_video(tmp_path / "clip.mp4", frames, fps))
    boxes = regions.at(np.arange(len(frames)))
    assert len(regions) >= 1
    assert (regions.boxes.dtype, regions.prior.dtype) == ("float32", "float32")
    assert (boxes[..., :2] >= 0).all()
    assert (boxes[..., 2:] > 0).all()
    assert (boxes[..., :2] + boxes[..., 2:] <= np.add(frames.shape[2:0:-1], 1e-3)).all()
    assert ((regions.prior >= 0) & (regions.prior <= 1)).all()
