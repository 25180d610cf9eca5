"""Tiny pictures of every frame, by which copies of the same footage are found."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildact.storage.artifact import Artifact, read_artifact
from wildact.video.footage import Footage
from wildact.video.frames import read_frames
from wildact.video.sampling import at_rate
from wildact.video.viewport import Viewport

THUMBNAILS = pa.schema([("time", pa.float64()), ("picture", pa.binary())])

# A mouse in an arena still covers a few cells of this grid.
SIDE = 32
_MAX_FPS = 30


@dataclass(frozen=True)
class Thumbnails:
    """times: (T,) seconds as a player shows them. pictures: (T, cells) grey levels."""

    times: NDArray[np.float64]
    pictures: NDArray[np.uint8]

    def at(self, moments: NDArray) -> NDArray[np.float32]:
        """(*moments.shape, cells), blended between frames."""
        place = np.interp(moments, self.times, np.arange(len(self.times)))
        before = place.astype(int)
        share = (place - before).astype(np.float32)[..., None]
        after = np.minimum(before + 1, len(self.times) - 1)
        return (1 - share) * self.pictures[before] + share * self.pictures[after]


def take_thumbnails(footage: Footage) -> Thumbnails:
    """Of the picture inside its bars, whatever its size and shape."""
    rows = at_rate(footage.shown - footage.shown[0], _MAX_FPS)
    frames = read_frames(footage, Viewport(footage.extent, SIDE, SIDE), only=footage.frames[rows])
    return Thumbnails(footage.shown[rows], np.array([frame.left.ravel() for frame in frames]))


def write_thumbnails(target: Artifact, thumbnails: Thumbnails) -> None:
    rows = [picture.tobytes() for picture in thumbnails.pictures]
    target.write(THUMBNAILS, [pa.table([thumbnails.times, rows], schema=THUMBNAILS)])


def read_thumbnails(path: Path) -> Thumbnails:
    table, _ = read_artifact(path)
    pictures = np.frombuffer(b"".join(table["picture"].to_pylist()), np.uint8)
    return Thumbnails(table["time"].to_numpy(), pictures.reshape(len(table), -1))
