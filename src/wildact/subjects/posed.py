"""The subjects of a clip that has a pose file."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from wildact.core.clip import END_SLACK_S
from wildact.core.errors import ClipRejected
from wildact.core.subjects import Subjects
from wildact.dataset.signature import file_state
from wildact.poses.body import as_complex, centres_of, mean_of_known, placed, template, usual_length
from wildact.poses.reading import read_poses
from wildact.poses.repair import repaired
from wildact.poses.tracks import PoseTracks
from wildact.video.faults import blaming
from wildact.video.footage import Footage

# A body reaches beyond its keypoints by this share of its length.
_MARGIN = 0.08


def posed_subjects(footage: Footage, path: str, file_frames: int) -> Subjects:
    """Those whose body lies mostly within the clip's `crop`, if it has one."""
    with blaming(path):
        tracks, size, shape = _prepared(path, ascii(file_state(path)))
        count = tracks.points.shape[1]
        _check_length(path, count, file_frames, footage)
    subjects = Subjects.unseen(tracks.names, tracks.parts, size, footage.frames)
    frames = footage.frames[footage.frames < count]
    subjects.keypoints[:, : len(frames), :, :2] = tracks.points[:, frames]
    subjects.keypoints[:, : len(frames), :, 2] = tracks.confidences[:, frames]
    points = subjects.keypoints[..., :2]
    if crop := footage.source.crop:
        within = centres_of(points) - crop[:2]
        points[((within < 0) | (within >= crop[2:])).any(axis=-1)] = np.nan

    poses = as_complex(points)
    centres, headings = placed(poses, shape)
    upright = (poses - centres[..., None]) * np.exp(-1j * headings)[..., None]
    low, high = np.fmin.reduce(points, axis=2), np.fmax.reduce(points, axis=2)
    subjects.boxes[:] = np.concatenate([low - _MARGIN * size, high - low + 2 * _MARGIN * size], 2)
    subjects.centres[:] = np.stack([centres.real, centres.imag], axis=-1)
    subjects.headings[:] = headings
    for side, along in enumerate((upright.real, upright.imag)):
        subjects.extents[..., side] = np.fmax.reduce(along, axis=2) - np.fmin.reduce(along, axis=2)
    if len(footage.frames) > 1:
        changes = np.abs(np.gradient(upright, footage.times, axis=1))
        subjects.stirs[:] = mean_of_known(changes, -1) / size
    return subjects


@lru_cache(maxsize=1)
def _prepared(path: str, _state: str) -> tuple[PoseTracks, float, NDArray]:
    tracks = repaired(read_poses(path))
    return tracks, usual_length(tracks.points), template(tracks.points, tracks.parts)


def _check_length(path: str, count: int, file_frames: int, footage: Footage) -> None:
    """DeepLabCut has a row for every frame, but SLEAP stops at the last one with an animal."""
    rate = len(footage.frames) / max(footage.span[1] - footage.span[0], 1e-3)
    slack = max(END_SLACK_S * min(rate, 100), 0.05 * file_frames)
    short = path.lower().endswith(".csv") and count + slack < footage.frames[-1]
    if short or count - slack > max(file_frames, footage.frames[-1]):
        raise ClipRejected(
            f"has {count:,} frames and its video about {file_frames:,}, so it is of another video "
            "or of a part of this one"
        )
