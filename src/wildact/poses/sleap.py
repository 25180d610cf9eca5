"""SLEAP's analysis file, and its own file of predictions."""

import json
import re

import h5py
import numpy as np
from numpy.typing import NDArray

from wildact.core.clip import MAX_FRAMES, MAX_SUBJECTS
from wildact.core.errors import ClipRejected
from wildact.poses.body import centres_of
from wildact.poses.tracks import PoseTracks

_PREDICTED = 1


def read_analysis(file: h5py.File) -> PoseTracks:
    _check_count(len(file["track_names"]))
    points = file["tracks"][:].astype(np.float32)
    scores = file["point_scores"][:].astype(np.float32)
    parts = list(file["node_names"].asstr("utf-8"))
    # SLEAP writes the axes in the order that MATLAB reverses, unless it is told not to.
    if points.shape[1:3] != (2, len(parts)) or points.shape[2:] != scores.shape[1:]:
        points, scores = points.T, scores.T
    names = [name.decode() for name in file["track_names"][:]] or _numbered(len(points))
    return _joined(PoseTracks(names, parts, points.transpose(0, 3, 2, 1), scores.swapaxes(1, 2)))


def read_predictions(file: h5py.File) -> PoseTracks:
    """A pose that a person corrected replaces the predicted one."""
    about = json.loads(file["metadata"].attrs["json"])
    skeleton = about["skeletons"][0]
    parts = [
        about["nodes"][node["id"]]["name"] for node in skeleton.get("nx_graph", skeleton)["nodes"]
    ]
    frames, poses = file["frames"][:], file["instances"][:]
    if len(np.unique(frames["video"])) > 1:
        raise ClipRejected("is of several videos: export an analysis file for each")
    if frames["frame_idx"].max() >= MAX_FRAMES:
        raise ClipRejected(f"has over {MAX_FRAMES:,} frames")
    counts = (frames["instance_id_end"] - frames["instance_id_start"]).astype(int)
    numbers = np.repeat(frames["frame_idx"], counts)
    names = [json.loads(track)[1] for track in file["tracks_json"][:]]
    owners = poses["track"].astype(int)
    if not names:
        owners = np.arange(len(poses)) - np.repeat(frames["instance_id_start"].astype(int), counts)
        names = _numbered(owners.max() + 1)
    _check_count(len(names))
    found = np.full((len(names), numbers.max() + 1, len(parts), 3), np.nan, np.float32)
    for table, predicted in (("pred_points", True), ("points", False)):
        own = ((poses["instance_type"] == _PREDICTED) == predicted) & (owners >= 0)
        if own.any():
            firsts = poses["point_id_start"][own].astype(int)
            points = file[table][:][firsts[:, None] + np.arange(len(parts))]
            scores = points["score"] if predicted else np.ones(points.shape)
            values = np.stack([points["x"], points["y"], scores], axis=-1)
            found[owners[own], numbers[own]] = np.where(
                points["visible"][..., None], values, np.nan
            )
    return _joined(PoseTracks(names, parts, found[..., :2], found[..., 2]))


def _joined(tracks: PoseTracks) -> PoseTracks:
    """SLEAP starts a new track when it finds a lost animal again. Each goes to the nearest that
    has ended, unless a person has named the tracks.
    """
    if not all(re.fullmatch(r"track_\d+", name) for name in tracks.names):
        return tracks
    centres = centres_of(tracks.points)
    seen = [np.flatnonzero(~np.isnan(own[:, 0])) for own in centres]
    ends: dict[int, tuple[int, NDArray]] = {}
    for track in sorted((n for n, own in enumerate(seen) if len(own)), key=lambda n: seen[n][0]):
        first, last = seen[track][[0, -1]]
        gaps = {
            n: np.hypot(*(at - centres[track, first]))
            for n, (end, at) in ends.items()
            if end < first
        }
        owner = min(gaps, key=gaps.__getitem__, default=track)
        for values in (tracks.points, tracks.confidences):
            values[owner, first : last + 1] = values[track, first : last + 1]
        ends[owner] = last, centres[track, last]
    kept = sorted(ends)
    return PoseTracks(
        [tracks.names[n] for n in kept], tracks.parts, tracks.points[kept], tracks.confidences[kept]
    )


def _check_count(tracks: int) -> None:
    if tracks > MAX_SUBJECTS:
        raise ClipRejected(
            f"has {tracks:,} tracks, and the limit is {MAX_SUBJECTS}: track it again in SLEAP, "
            "with the number of animals"
        )


def _numbered(count: int) -> list[str]:
    return [str(number + 1) for number in range(count)]
