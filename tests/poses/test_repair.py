import numpy as np
import pytest
from support.animals import PARTS, poses, walk

from wildact.poses.body import as_complex, placed, template
from wildact.poses.repair import repaired
from wildact.poses.tracks import PoseTracks

TRUE = poses(walk(200, 0, turn=0.05), walk(200, 1, turn=-0.05, start=400 + 100j))


def mended(points, confidences=0.9):
    sure = np.broadcast_to(confidences, points.shape[:3]).astype(np.float32)
    return repaired(PoseTracks(["a", "b"], PARTS, points.astype(np.float32), sure)).points


@pytest.mark.parametrize("frames", [slice(50, 51), slice(50, 90), slice(140, None), slice(30)])
def test_swapped_identities_are_put_back(frames):
    points = TRUE.copy()
    points[:, frames] = TRUE[::-1, frames]
    np.testing.assert_allclose(mended(points), TRUE, atol=0.01)


def test_animals_that_truly_cross_keep_their_names():
    along = np.arange(100) * 3.0
    crossing = poses((along + 50j, 0 * along), (300 - along + 52j, 0 * along + np.pi))
    np.testing.assert_allclose(mended(crossing), crossing, atol=0.01)


def test_unsure_and_flicking_parts_and_short_gaps_are_bridged():
    points, confidences = TRUE.copy(), np.full(TRUE.shape[:3], 0.9)
    points[0, 20:23, 0], confidences[0, 20:23, 0] = (0, 500), 0.05
    points[1, 60, 4] += 90
    points[1, 100:104] = points[0, 150:180] = np.nan
    found = mended(points, confidences)
    assert np.isnan(found[0, 150:180]).all()
    assert np.nanmax(np.abs(found - TRUE)) < 1
    assert np.isnan(found).sum() == np.isnan(points[0, 150:180]).sum()


def test_the_heading_needs_only_some_of_the_parts():
    _, headings = own = walk(100, 0, turn=0.1)
    points = poses(own)
    shape = template(points, PARTS)
    points[0, ::2, [0, 4]] = np.nan
    found = placed(as_complex(points), shape)[1][0]
    assert np.abs(np.angle(np.exp(1j * (found - headings)))).max() < 0.01
