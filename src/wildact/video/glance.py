"""What planning can learn about a clip from its header and first frame."""

import math
from dataclasses import dataclass

from wildact.core.clip import Source
from wildact.core.errors import ClipRejected
from wildact.dataset.media import frame_files, is_frames
from wildact.video.completeness import declared_seconds
from wildact.video.container import nominal_rate, open_container, video_streams
from wildact.video.faults import blaming
from wildact.video.layouts import find_views
from wildact.video.limits import MAX_FRAMES

_USUAL_FPS = 25


@dataclass(frozen=True)
class Glance:
    """The size is one view's, as shown. `frames` is the header's word, good for sizing jobs."""

    stereo: bool
    frames: int
    width: int
    height: int

    @property
    def pixels(self) -> int:
        return self.width * self.height


def glance(source: Source) -> Glance | None:
    """None if the clip cannot be read; `inspect` will say why."""
    try:
        views = find_views(source)
        with blaming(source.video):
            seconds, rate = _length(source)
    except ClipRejected:
        return None
    seconds = min(seconds, source.end or math.inf) - (source.start or 0)
    frames = min(max(round(seconds * rate), 1), MAX_FRAMES)
    return Glance(views.right is not None, frames, views.width, views.height)


def _length(source: Source) -> tuple[float, float]:
    """The whole file's seconds, and its frames a second."""
    if is_frames(source.video):
        rate = source.fps or _USUAL_FPS
        return len(frame_files(source.video)) / rate, rate
    with open_container(source.video) as container:
        stream = video_streams(container)[0]
        seconds = declared_seconds(container, stream) or (container.duration or 0) / 1e6
        return seconds, nominal_rate(stream)
