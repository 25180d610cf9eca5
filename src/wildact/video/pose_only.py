"""A pose file as footage: it has frames and times, and stick figures for pictures."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.clip import Glance, Source
from wildact.core.errors import ClipRejected
from wildact.core.features import Extent
from wildact.poses.body import centres_of
from wildact.poses.reading import read_poses
from wildact.video.faults import blaming
from wildact.video.footage import Footage
from wildact.video.limits import check_length
from wildact.video.viewport import Viewport
from wildact.video.views import Orientation, Track, View

# So many of the points may stray from the arena.
_STRAY_SHARE = 0.002
_PAPER, _INKS = 238, [(37, 99, 168), (224, 138, 30), (46, 150, 104), (200, 69, 60)]
# OpenCV draws at fractions of a pixel, in so many bits.
_SHIFT = 4


def glance_at_poses(source: Source) -> Glance:
    with blaming(source.video):
        poses = read_poses(source.video)
    return Glance(False, frames=poses.points.shape[1], seekable=True, tracks=poses.names)


def footage_of_poses(source: Source) -> Footage:
    """The picture is taken to be the ground that the animals cover."""
    assert source.fps
    with blaming(source.video):
        points = read_poses(source.video).points
        shown = np.arange(points.shape[1]) / source.fps
        wanted = (shown > (source.start or 0) - 1e-6) & (shown < (source.end or np.inf) - 1e-6)
        if not wanted.any():
            raise ClipRejected(f"ends at {shown[-1]:g} s, and has no frame from `start` to `end`")
        frames, shown = np.flatnonzero(wanted).astype(np.int32), shown[wanted]
        check_length(shown[-1] - shown[0])
    known = points[~np.isnan(points[..., 0])]
    low, high = np.quantile(known, [_STRAY_SHARE, 1 - _STRAY_SHARE], axis=0).round().astype(int)
    x, y, width, height = source.crop or [*low.tolist(), *(high - low + 1).tolist()]
    return Footage(
        source=source,
        width=x + width,
        height=y + height,
        frames=frames,
        times=shown - shown[0],
        shown=shown,
        damaged_frames=0,
        blank=False,
        extent=Extent(x, y, width, height, int(frames[0]), int(frames[-1])),
        left=View(Track(), Orientation()),
        right=None,
        right_frames=frames,
    )


def stick_figures(path: str, numbers: NDArray, view: Viewport, colour: bool) -> Iterator[NDArray]:
    """A line from each animal's middle to each of its parts, in these frames."""
    with blaming(path):
        points = read_poses(path).points.take(numbers, axis=1, mode="clip")
    points = np.stack(view.from_source(points[..., 0], points[..., 1]), axis=-1)
    lines = np.stack(np.broadcast_arrays(points, centres_of(points)[:, :, None]), axis=3)
    known = ~np.isnan(points[..., 0])
    lines = (np.nan_to_num(lines).clip(-1e4, 1e4) * 2**_SHIFT).astype(np.int32)
    width = max(view.width // 100, 1)
    for place in range(len(numbers)):
        picture = np.full((view.height, view.width, 3), _PAPER, np.uint8)
        for number, own in enumerate(lines[:, place]):
            ink = _INKS[number % len(_INKS)]
            cv2.polylines(
                picture, own[known[number, place]], False, ink, width, cv2.LINE_AA, _SHIFT
            )
        yield picture if colour else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
