"""What planning can learn about a source from its header and first frame."""

import math
from dataclasses import replace

from wildact.core.clip import MAX_FRAMES, Glance, Source
from wildact.core.errors import ClipRejected
from wildact.dataset.media import is_frames, is_pose
from wildact.video.completeness import declared_seconds
from wildact.video.container import has_no_rate, lead_seconds, nominal_rate, open_container
from wildact.video.decoding import stream_of
from wildact.video.faults import blaming
from wildact.video.layouts import find_views
from wildact.video.pose_only import glance_at_poses
from wildact.video.seeking import keyframe_before
from wildact.video.stills import Stills
from wildact.video.views import Track


def glance(source: Source) -> Glance:
    """Of the whole files, whatever `start` and `end` say. Inspection says why one is unreadable."""
    try:
        if is_pose(source.video):
            return glance_at_poses(source)
        views = find_views(source)
        with blaming(source.video):
            found = _length(source.video, views.left.track)
    except ClipRejected:
        return Glance()
    return replace(
        found,
        stereo=views.right is not None,
        width=views.width,
        height=views.height,
        frames=min(max(found.frames, 1), MAX_FRAMES),
        guesses=[*found.guesses, *["shape"] * views.guessed],
    )


def _length(path: str, track: Track) -> Glance:
    if is_frames(path):
        count = Stills(path).count
        return Glance(frames=count, seekable=True, guesses=["rate"] * (count > 1))
    with open_container(path) as container:
        stream = stream_of(container, track)
        rate, declared = nominal_rate(stream), declared_seconds(container, stream)
        lead, guessed = lead_seconds(container, stream), (container.duration or 0) / 1e6
        guesses = ["rate"] * has_no_rate(container, stream)
    if declared:
        return Glance(frames=round((lead + declared) * rate), rate=rate, seekable=True)
    # A stream without an index is read through, since its clock may be missing or broken.
    last = keyframe_before(path, track, math.inf)
    frames = max(round(guessed * rate), last.number if last else 0)
    return Glance(frames=frames, rate=rate, seekable=last is not None, guesses=guesses)
