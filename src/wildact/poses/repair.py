"""Mends what trackers get wrong: unsure parts, parts that flick away, and swapped identities."""

from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from wildact.core.subjects import filled
from wildact.poses.body import centres_of, usual_length
from wildact.poses.tracks import PoseTracks

# A part is dropped below this share of the file's usual confidence, whose scale differs by tool.
_UNSURE = 0.3
_LONGEST_GAP_FRAMES = 8
# In body lengths: animals that are nearer may truly change places between two frames.
_MEETING = 0.4
# A part has flicked away if it is this far from where it is both before and after.
_FLICK = 0.5


def repaired(tracks: PoseTracks) -> PoseTracks:
    points, confidences = tracks.points.copy(), tracks.confidences.copy()
    points[confidences < _UNSURE * np.quantile(confidences[confidences > 0], 0.75)] = np.nan
    length = usual_length(points)
    centres = centres_of(points)
    for pair in map(np.array, combinations(range(len(points)), 2)):
        frames = _swapped(centres[pair[0]], centres[pair[1]], length)
        for values in (points, confidences, centres):
            values[np.ix_(pair, frames)] = values[np.ix_(pair[::-1], frames)]
    for own in points:
        away, back = (np.linalg.norm(own[n:] - own[:-n], axis=-1) / length for n in (1, 2))
        own[1:-1][np.minimum(away[:-1], away[1:]) > _FLICK + back] = np.nan
        own[:] = filled(own, np.arange(len(own)), _LONGEST_GAP_FRAMES + 1)
    return replace(tracks, points=points, confidences=confidences)


def _swapped(first: NDArray, second: NDArray, length: float) -> NDArray[np.intp]:
    """The frames in which two (T, 2) tracks have each other's animal.

    Between two meetings an animal does not jump, and has the name that it has in most frames. So a
    wrong repair cannot outlast the next meeting.
    """
    frames = np.flatnonzero(~np.isnan(first[:, 0] + second[:, 0]))
    if len(frames) < 2:
        return frames[:0]
    apart = (first - second)[frames]
    near = np.linalg.norm(apart, axis=1) < _MEETING * length
    lost = near[1:] | near[:-1] | (np.diff(frames) > _LONGEST_GAP_FRAMES)
    kept, crossed = (np.linalg.norm(apart[1:] + sign * apart[:-1], axis=1) for sign in (-1, 1))
    odd = np.cumsum(np.append(False, crossed < kept / 2)) % 2
    stretch = np.cumsum(np.append(False, lost))
    usual = np.bincount(stretch, odd) > np.bincount(stretch) / 2
    return frames[odd != usual[stretch]]
