"""What planning can learn about a source from its header and first frame."""

from wildact.core.clip import Glance, Source
from wildact.core.errors import ClipRejected
from wildact.dataset.media import frame_files, is_frames
from wildact.video.completeness import declared_seconds
from wildact.video.container import nominal_rate, open_container
from wildact.video.decoding import stream_of
from wildact.video.faults import blaming
from wildact.video.layouts import find_views
from wildact.video.limits import MAX_FRAMES
from wildact.video.seeking import keyframe_before
from wildact.video.views import Track


def glance(source: Source) -> Glance:
    """Of the whole files, whatever `start` and `end` say. Inspection says why one is unreadable."""
    try:
        views = find_views(source)
        with blaming(source.video):
            frames, rate, seekable = _length(source.video, views.left.track)
    except ClipRejected:
        return Glance()
    frames = min(max(frames, 1), MAX_FRAMES)
    return Glance(views.right is not None, views.width, views.height, frames, rate, seekable)


def _length(path: str, track: Track) -> tuple[int, float | None, bool]:
    if is_frames(path):
        return len(frame_files(path)), None, True
    with open_container(path) as container:
        stream = stream_of(container, track)
        rate, declared = nominal_rate(stream), declared_seconds(container, stream)
        guessed = (container.duration or 0) / 1e6
    if declared:
        return round(declared * rate), rate, True
    # A stream without an index is read through, since its clock may be missing or broken.
    last = keyframe_before(path, track, float("inf"))
    return max(round(guessed * rate), last.number if last else 0), rate, last is not None
