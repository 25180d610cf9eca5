"""What one checking pass found out about a clip, so that no later stage has to guess."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildact.core.clip import Source
from wildact.core.features import Extent
from wildact.dataset.media import is_pose
from wildact.dataset.signature import file_state
from wildact.storage.artifact import Artifact, read_artifact
from wildact.video.views import View

# `right_frame` is the frame of the right view that goes with `frame`.
FOOTAGE = pa.schema(
    [
        ("frame", pa.int32()),
        ("time", pa.float64()),
        ("right_frame", pa.int32()),
        ("shown", pa.float64()),
    ]
)


# Longer than any default feature reaches to one side.
_CONTEXT_S, _CONTEXT_FRAMES = 1.0, 2


@dataclass(frozen=True)
class Footage:
    """A readable clip.

    `width` and `height` are those of the left view as a player shows it, bars included; `extent`
    is the picture without them. `frames` (N,) are the file's decoded numbers, consecutive, and
    `times` (N,) their true seconds, rising from 0. `shown` (N,) are their times as a player shows
    them, and `right_frames` (N,) their partners.
    """

    source: Source
    width: int
    height: int
    frames: NDArray[np.int32]
    times: NDArray[np.float64]
    shown: NDArray[np.float64]
    damaged_frames: int
    blank: bool
    extent: Extent
    left: View
    right: View | None
    right_frames: NDArray[np.int32]

    @property
    def stereo(self) -> bool:
        return self.right is not None

    @property
    def version(self) -> tuple:
        """Differs for another source, and once its file has changed."""
        return self.source, file_state(self.source.video)

    @property
    def pictured(self) -> bool:
        return not is_pose(self.source.video)

    @property
    def span(self) -> tuple[float, float]:
        """Its `start` and `end` as a player shows them: the sheet's, unless the file is shorter."""
        last = self.shown[-1] + (np.median(np.diff(self.shown)) if len(self.shown) > 1 else 0)
        end = self.source.end
        return self.source.start or 0.0, end if end and end <= last else round(float(last), 6)

    def chunk(self, number: int, count: int) -> range:
        """The frames of one of `count` equal chunks."""
        first, length = int(self.frames[0]), len(self.frames)
        return range(first + length * number // count, first + length * (number + 1) // count)

    def around(self, frames: range) -> Self:
        """These frames with some context on each side."""
        ends = np.array([frames.start, frames.stop - 1]) - self.frames[0]
        moments = self.times[ends.clip(0, len(self.times) - 1)] + [-_CONTEXT_S, _CONTEXT_S]
        early, late = np.searchsorted(self.times, moments) + self.frames[0]
        start, stop = frames.start - _CONTEXT_FRAMES, frames.stop + _CONTEXT_FRAMES
        return self.part(range(min(early, start), max(late, stop)))

    def part(self, frames: range) -> Self:
        """A clip of its own, which keeps the whole's extent."""
        kept = slice(max(frames.start - self.frames[0], 0), frames.stop - self.frames[0])
        return replace(
            self,
            frames=self.frames[kept],
            times=self.times[kept] - self.times[kept.start],
            shown=self.shown[kept],
            right_frames=self.right_frames[kept],
        )


def write_footage(target: Artifact, footage: Footage) -> None:
    table = pa.table(
        [footage.frames, footage.times, footage.right_frames, footage.shown], schema=FOOTAGE
    )
    info = {
        "width": footage.width,
        "height": footage.height,
        "stereo": footage.stereo,
        "damaged_frames": footage.damaged_frames,
        "blank": footage.blank,
        "extent": asdict(footage.extent),
        "left": asdict(footage.left),
        "right": footage.right and asdict(footage.right),
    }
    target.write(FOOTAGE, [table], info)


def read_footage(path: Path | str, source: Source) -> Footage:
    table, info = read_artifact(path)
    return Footage(
        source=source,
        width=info["width"],
        height=info["height"],
        frames=table["frame"].to_numpy(),
        times=table["time"].to_numpy(),
        shown=table["shown"].to_numpy(),
        damaged_frames=info["damaged_frames"],
        blank=info["blank"],
        extent=Extent(**info["extent"]),
        left=View.from_json(info["left"]),
        right=info["right"] and View.from_json(info["right"]),
        right_frames=table["right_frame"].to_numpy(),
    )
