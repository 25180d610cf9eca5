"""Works out, from the first frame, which views a source has and how a player shows them."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice

import av
from av.stream import Disposition
from av.video.stream import VideoStream

from wildact.core.clip import Layout, Source
from wildact.core.errors import ClipRejected
from wildact.dataset.media import is_frames
from wildact.video import tags
from wildact.video.container import open_container, video_streams
from wildact.video.decoding import decode, frames_across
from wildact.video.faults import blaming
from wildact.video.levels import SAMPLES, find_levels
from wildact.video.limits import check_size
from wildact.video.stills import Stills
from wildact.video.tone import HLG, PQ
from wildact.video.views import Levels, Orientation, Track, View, Window

_ALL_LAYERS = -1
_DEEPEST_WHITE = 2**16 - 1
# A tag does not say whether the views are squeezed. These frame shapes divide the cases so that a
# view comes out nearest to 16:9.
_FULL_SIDE_BY_SIDE_FROM = 2.5
_HALF_TOP_BOTTOM_FROM = 1.25
# If a view then lies outside these shapes, the other reading may be the true one.
_USUAL_SHAPES = 1.25, 1.9


@dataclass(frozen=True)
class Views:
    """`width` and `height` are one view's, as shown. `guessed` if its shape is in doubt."""

    width: int
    height: int
    left: View
    right: View | None = None
    guessed: bool = False


@dataclass(frozen=True)
class _Picture:
    """A track's whole upright picture. `stretch` makes its pixels square, along x and y."""

    view: View
    width: int
    height: int
    stretch: tuple[float, float] = (1, 1)
    tag: tags.StereoTag = tags.StereoTag()  # noqa: RUF009 (a tuple)
    right_eye: bool = False

    @property
    def size(self) -> tuple[int, int]:
        return round(self.width * self.stretch[0]), round(self.height * self.stretch[1])


def find_views(source: Source) -> Views:
    with blaming(source.video):
        pictures = _pictures(source.video, any_second=source.layout == "multiview")
        if source.right is None:
            views = _views_of_one_file(pictures, source.layout)
            check_size(views.width, views.height)
            return views
        check_size(*pictures[0].size)
    with blaming(source.right):
        right = _pictures(source.right, any_second=False)[0]
    with blaming(source.video):
        return _pair(pictures[0], right)


def _views_of_one_file(pictures: list[_Picture], layout: Layout | None) -> Views:
    first = pictures[0]
    if layout not in (None, "multiview"):
        return _split(first, "side" in str(layout), half=str(layout).startswith("half"))
    if len(pictures) == 2:
        return _pair(*sorted(pictures, key=lambda picture: picture.right_eye))
    shape = first.size[0] / max(first.size[1], 1)
    if first.tag.packing:
        across = first.tag.packing == "side-by-side"
        half = shape < _FULL_SIDE_BY_SIDE_FROM if across else shape >= _HALF_TOP_BOTTOM_FROM
        views = _split(first, across, half)
        usual = _USUAL_SHAPES[0] < views.width / max(views.height, 1) < _USUAL_SHAPES[1]
        return replace(views, guessed=not usual)
    if layout == "multiview":
        raise ClipRejected("has one view, but its layout is multiview")
    return Views(*first.size, first.view)


def _pair(left: _Picture, right: _Picture) -> Views:
    if left.size != right.size:
        sizes = " and ".join("{}x{}".format(*picture.size) for picture in (left, right))
        raise ClipRejected(f"has two views of different size: {sizes}")
    return Views(*left.size, left.view, right.view)


def _split(picture: _Picture, side_by_side: bool, half: bool) -> Views:
    # Some files already undo the squeeze by their pixels' shape, which must not be done twice.
    pixel_shape = picture.stretch[0] / picture.stretch[1]
    if abs(pixel_shape / (2 if side_by_side else 0.5) - 1) < 0.02:
        picture, half = replace(picture, stretch=(1, 1)), True
    width, height = picture.size
    if side_by_side:
        parts = [Window(0, 0, 0.5, 1), Window(0.5, 0, 0.5, 1)]
        width //= 1 if half else 2
    else:
        parts = [Window(0, 0, 1, 0.5), Window(0, 0.5, 1, 0.5)]
        height //= 1 if half else 2
    if picture.tag.right_first:
        parts.reverse()
    left, right = (replace(picture.view, part=part) for part in parts)
    return Views(width, height, left, right)


def _pictures(path: str, any_second: bool) -> list[_Picture]:
    """The file's main picture, and its second layer or twin track if it has one."""
    if is_frames(path):
        height, width = Stills(path).first.shape[:2]
        return [_Picture(View(Track(), Orientation()), width, height)]
    with open_container(path) as container:
        main, *others = video_streams(container)
        if main.codec_context.width:
            check_size(main.codec_context.width, main.codec_context.height)
        if main.disposition & Disposition.multilayer:
            frames = _first_frames(path, Track(main.index, _ALL_LAYERS), 2)
            layers = {tags.view_id(frame): frame for frame in frames}
            return [_picture(path, main, frame, view_id) for view_id, frame in layers.items()]
        twins = [stream for stream in others if any_second or _kind(stream) == _kind(main)]
        return [
            _picture(path, stream, _first_frames(path, Track(stream.index), 1)[0])
            for stream in [main, *twins[:1]]
        ]


def _kind(stream: VideoStream) -> tuple[object, ...]:
    """What a second eye shares with the first, and a preview or a depth track does not."""
    codec = stream.codec_context
    return codec.name, codec.width, codec.height, codec.pix_fmt


def _first_frames(path: str, track: Track, count: int) -> list[av.VideoFrame]:
    with closing(decode(path, track)) as frames:
        found = [frame for _, frame in islice(frames, count)]
    if not found:
        raise ClipRejected("has no frame that can be decoded: it is damaged or cut short")
    check_size(found[0].width, found[0].height)
    return found


def _levels(path: str, track: Track, first: av.VideoFrame) -> Levels | None:
    """None where the format's own range will do."""
    if first.format.components[0].bits <= 8 or first.color_trc in (PQ, HLG):
        return None
    # Only a grey sensor's values may have fewer bits than their format.
    white = None if first.format.name.startswith("gray16") else _DEEPEST_WHITE

    def found(frames: Iterable[av.VideoFrame]) -> Levels | None:
        samples = [frame.to_ndarray(format="gray16le") for frame in frames]
        return None if (levels := find_levels(samples, white)) == (0, _DEEPEST_WHITE) else levels

    blank = first.to_ndarray(format="gray16le").std() == 0
    if blank or found([first]):
        return found([first, *frames_across(path, track, SAMPLES)])
    return None


def _picture(
    path: str, stream: VideoStream, frame: av.VideoFrame, view_id: int | None = None
) -> _Picture:
    if tags.is_spherical(frame):
        raise ClipRejected(
            "is equirectangular or otherwise spherical video: export a flat view of the action"
        )
    orientation = tags.orientation(frame)
    size, stretch = (frame.width, frame.height), (float(stream.sample_aspect_ratio or 1), 1.0)
    if orientation.transpose:
        size, stretch = size[::-1], stretch[::-1]
    track = Track(stream.index, view_id)
    view = View(replace(track, levels=_levels(path, track, frame)), orientation)
    return _Picture(view, *size, stretch, tags.stereo_tag(frame), tags.is_right_eye(stream, frame))
