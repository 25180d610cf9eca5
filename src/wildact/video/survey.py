"""Pictures from all over a file, whichever part of it a clip uses, for little decoding."""

from collections import Counter
from collections.abc import Iterator

import av
import numpy as np
from numpy.typing import NDArray

from wildact.dataset.media import is_frames
from wildact.video.faults import blaming
from wildact.video.footage import Footage
from wildact.video.frames import renderer
from wildact.video.seeking import keyframes
from wildact.video.shelves import frames_of
from wildact.video.stills import Stills
from wildact.video.viewport import Viewport
from wildact.video.views import Keyframe, Track

# Pictures after one keyframe lie at most this many frames apart, which bounds the decoding.
_LONGEST_STRIDE = 50


def pictures_near(footage: Footage, view: Viewport, numbers: NDArray) -> list[NDArray[np.uint8]]:
    """RGB pictures of the left view, each from somewhere near one of the file's rising frames."""
    path = footage.source.video
    render = renderer(footage, [footage.left], view, colour=True)
    with blaming(path):
        if is_frames(path):
            stills = Stills(path)
            frames = stills.pictures(numbers[numbers < stills.count])
        else:
            frames = _frames_near(path, footage.left.track, numbers)
        return [render(frame)[0] for frame in frames]


def _frames_near(path: str, track: Track, numbers: NDArray) -> Iterator[av.VideoFrame]:
    starts, stamps = keyframes(path, track)
    for place, count in Counter((np.searchsorted(starts, numbers, "right") - 1).tolist()).items():
        since = Keyframe(int(starts[place]), int(stamps[place])) if place >= 0 else None
        stop = starts[place + 1] if place + 1 < len(starts) else numbers[-1] + 1
        stride = (stop - (since.number if since else 0)) // count
        # Without keyframes to jump to, a file can only be read through.
        stride = max(min(stride, _LONGEST_STRIDE) if since else stride, 1)
        yield from frames_of(path, track, since, range(0, count * stride, stride))
