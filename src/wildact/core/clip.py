"""One row of a data set, and what is known of its footage before any work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

Layout = Literal["side-by-side", "half-side-by-side", "top-bottom", "half-top-bottom", "multiview"]
Split = Literal["train", "test"]

MAX_HOURS, MAX_FRAMES, MAX_SUBJECTS = 48, 6_000_000, 100
MIN_SIDE = 8
# People round times up, so an `end` this little past the last frame is no mistake.
END_SLACK_S = 1.0
# The label of a recording that has annotations, so that it is trained on or scored.
ANNOTATED = "annotated"


@dataclass(frozen=True)
class Source:
    """All that decides which pictures a clip has. Paths are absolute; times are in seconds.

    `video` is the pose file where there is nothing else. `crop` is x, y, width and height.
    """

    video: str
    right: str | None = None
    layout: Layout | None = None
    start: float | None = None
    end: float | None = None
    fps: float | None = None
    crop: tuple[int, int, int, int] | None = None

    def __post_init__(self) -> None:
        # JSON brings it back as a list.
        object.__setattr__(self, "crop", self.crop and tuple(self.crop))


@dataclass(frozen=True)
class Clip:
    """A source, and what the user says about it."""

    id: str
    source: Source
    group: str
    label: str | None = None
    split: Split | None = None
    focal_px: float | None = None
    calibration: str | None = None
    pose: str | None = None
    subjects: int | None = None
    px_per_cm: float | None = None
    origin: str = field(default="", compare=False)  # for messages, such as "clips.csv, row 5"
    has_group: bool = field(default=False, compare=False)  # or else its group is its video
    columns: Mapping[str, str] = field(default_factory=dict, compare=False)  # the user's own

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        fields: dict[str, Any] = {**row, "source": Source(**row["source"])}
        return cls(**fields)


@dataclass(frozen=True)
class Glance:
    """What a file's header and first frame say: enough to plan by, but not to be trusted.

    `stereo` is None if it cannot be read. The size is one view's, as shown. `rate` is None for
    pictures, which have none. Where `seekable`, a part can be read without all that lies before.
    `guesses` name what the file leaves open: its "rate", or the "shape" of its packed views.
    `tracks` are the names of a pose file's subjects.
    """

    stereo: bool | None = None
    width: int = 1
    height: int = 1
    frames: int = 1
    rate: float | None = None
    seekable: bool = False
    guesses: Sequence[str] = ()
    tracks: Sequence[str] = ()
