import numpy as np
from support.videos import footage_of, texture, write_frames

from wildact.core.features import LocalFeatures
from wildact.features import scenery
from wildact.settings.stages import WorkingSettings

WORKING = WorkingSettings(pixels=160 * 120, fps=15)


def test_the_mirror_image_is_what_the_flipped_picture_gives():
    picture = texture(160, 120, grain=6)
    # Off the lattice's ties, which round the same way on both sides.
    points = np.random.default_rng(0).integers(0, 30, (60, 2)) * 4 + 0.25
    own = scenery._vectors(picture, points)
    flipped = scenery._vectors(picture[:, ::-1].copy(), [159, 0] + points * [-1, 1])
    np.testing.assert_allclose(own[:, scenery._MIRRORED_COLUMNS], flipped, atol=1)


def test_it_covers_the_picture_and_sees_its_colours(tmp_path):
    picture = np.zeros((120, 160, 3), np.uint8)
    picture[:, :80, 0], picture[:, 80:, 1] = 200, 200
    footage = footage_of(write_frames(tmp_path, [picture] * 15, ".bmp"), working=WORKING, fps=15)
    found = LocalFeatures.concatenate(list(scenery.describe(footage, WORKING)))
    assert found.vector.shape[1] == sum(scenery.CHANNELS.values())
    assert np.histogram2d(found.x, found.y, 4, [[0, 160], [0, 120]])[0].min() > len(found) / 20
    # Lab's second value, in the middle cell, is above grey for red and below it for green.
    redness = found.vector[:, -scenery.CHANNELS["colour"] :].reshape(-1, 9, 6)[:, 4, 1]
    assert redness[found.x < 70].min() > 170 and redness[found.x > 90].max() < 90
