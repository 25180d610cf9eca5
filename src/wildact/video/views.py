"""Where in a source's files each eye's pictures are."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from wildact.core.clip import Source


class Keyframe(NamedTuple):
    """A frame that decoding can start from: its decoded number, and its timestamp in the file."""

    number: int
    pts: int


class Levels(NamedTuple):
    black: float
    white: float

    def apply(self, pixels: NDArray) -> NDArray[np.uint8]:
        scaled = (pixels - self.black) * (255 / (self.white - self.black))
        return np.clip(scaled + 0.5, 0, 255).astype(np.uint8)


class Orientation(NamedTuple):
    """What turns a stored picture upright, in this order."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False


class Window(NamedTuple):
    """A rectangle, in shares of a picture's width and height."""

    x: float = 0.0
    y: float = 0.0
    width: float = 1.0
    height: float = 1.0

    def within(self, outer: Window) -> Window:
        return Window(
            outer.x + self.x * outer.width,
            outer.y + self.y * outer.height,
            self.width * outer.width,
            self.height * outer.height,
        )


WHOLE = Window()


@dataclass(frozen=True)
class Track:
    """One sequence of pictures in a file: a stream, and for MV-HEVC one layer of it.

    `levels` are of its values at 16 bits, where those need another black and white.
    """

    stream: int = 0
    view_id: int | None = None
    keyframes: tuple[Keyframe, ...] = ()
    levels: Levels | None = None

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        keyframes = tuple(Keyframe(*keyframe) for keyframe in fields["keyframes"])
        levels = fields["levels"] and Levels(*fields["levels"])
        return cls(fields["stream"], fields["view_id"], keyframes, levels)


@dataclass(frozen=True)
class View:
    """One eye: a part of a track's upright pictures."""

    track: Track
    orientation: Orientation
    part: Window = WHOLE

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return cls(
            Track.from_json(fields["track"]),
            Orientation(*fields["orientation"]),
            Window(*fields["part"]),
        )


def by_track(source: Source, left: View, right: View | None) -> list[tuple[str, list[View]]]:
    """Each file to decode, with the views that one pass over it gives."""
    if right is None:
        return [(source.video, [left])]
    if source.right is None and right.track == left.track:
        return [(source.video, [left, right])]
    return [(source.video, [left]), (source.right or source.video, [right])]
