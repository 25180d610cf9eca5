"""What a file's tags say about orientation and about its two views."""

import re
import struct
from typing import Literal, NamedTuple

import av
from av.sidedata.sidedata import Type
from av.video.stream import VideoStream

from wildact.video.views import Orientation

Packing = Literal["side-by-side", "top-bottom"]

# From libavutil's stereo3d.h, spherical.h and frame.h.
_PACKINGS: dict[int, Packing] = {1: "side-by-side", 2: "top-bottom", 5: "side-by-side"}
_INVERTED = 1
_RIGHT_VIEW = 2
_RECTILINEAR = 4
_VIEW_ID = 29


class StereoTag(NamedTuple):
    packing: Packing | None = None
    right_first: bool = False


def orientation(frame: av.VideoFrame) -> Orientation:
    """The display matrix, to the nearest quarter turn. `frame.rotation` would miss a mirror."""
    matrix = _integers(frame, Type.DISPLAYMATRIX, 5)
    if matrix is None:
        return Orientation()
    a, b, _, c, d = matrix  # a stored (x, y) is shown at (ax + cy, bx + dy)
    if abs(b) > abs(a):
        return Orientation(True, c < 0, b < 0)
    return Orientation(False, a < 0, d < 0)


def stereo_tag(frame: av.VideoFrame) -> StereoTag:
    kind, flags = _integers(frame, Type.STEREO3D, 2) or (0, 0)
    return StereoTag(_PACKINGS.get(kind), bool(flags & _INVERTED))


def is_right_eye(stream: VideoStream, frame: av.VideoFrame) -> bool:
    """For a track or an MV-HEVC layer that holds one eye."""
    fields = _integers(frame, Type.STEREO3D, 3)
    return (fields is not None and fields[2] == _RIGHT_VIEW) or "right" in title_words(stream)


def title_words(stream: VideoStream) -> set[str]:
    names = " ".join(stream.metadata.get(key, "") for key in ("title", "name", "handler_name"))
    return set(re.findall("[a-z]+", names.lower()))


def is_spherical(frame: av.VideoFrame) -> bool:
    return (_integers(frame, Type.SPHERICAL, 1) or (_RECTILINEAR,))[0] != _RECTILINEAR


def view_id(frame: av.VideoFrame) -> int:
    return (_integers(frame, Type(_VIEW_ID), 1) or (0,))[0]


def _integers(frame: av.VideoFrame, kind: Type, count: int) -> tuple[int, ...] | None:
    data = frame.side_data.get(kind)
    return None if data is None else struct.unpack_from(f"{count}i", bytes(data))
