"""A recording as a row of short steps, and the stored sums around each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wildact.annotations.intervals import Intervals
from wildact.encoding.bins import EVERYONE, Bins, bin_numbers
from wildact.encoding.codebooks import Codebook
from wildact.encoding.store import EncodingFile
from wildact.video.footage import Footage

_BLOCK_STEPS = 512
# A frame that stays for this many usual frames, and for a second, is followed by a pause.
_PAUSE_FRAMES, _PAUSE_S = 4, 1.0


@dataclass(frozen=True)
class Steps:
    """T steps. `frames` (T + 1,) are their first frames, and the frame after the last.

    `times` (T,) are true seconds, and `shown` (T, 2) their starts and ends as a player shows them.
    `encodings` has each feature's files, one for each chunk, and `chunks` their first frames.
    With `subject`, the other subjects' features are left out.
    """

    frames: NDArray[np.int32]
    times: NDArray[np.float64]
    shown: Intervals
    encodings: Mapping[str, Sequence[Path]]
    chunks: NDArray[np.int64]
    subject: int | None = None

    @classmethod
    def of(cls, footage: Footage, seconds: float, encodings: Mapping[str, Sequence[Path]]) -> Self:
        numbers, firsts = np.unique(bin_numbers(footage.times, seconds), return_index=True)
        lasts = np.append(firsts[1:], len(footage.frames)) - 1
        gaps = np.diff(footage.shown, append=footage.span[1])
        usual = np.median(gaps)
        paused = gaps[lasts] > max(_PAUSE_FRAMES * usual, _PAUSE_S)
        ends = footage.shown[lasts] + np.where(paused, usual, gaps[lasts])
        count = len(next(iter(encodings.values())))
        return cls(
            np.append(footage.frames[firsts], footage.frames[-1] + 1),
            (numbers + 0.5) * seconds,
            np.column_stack([footage.shown[firsts], ends]).round(6),
            encodings,
            np.array([footage.chunk(number, count).start for number in range(count)]),
        )

    def __len__(self) -> int:
        return len(self.times)

    def blocks(self) -> Iterator[slice]:
        """Runs of steps that are short enough to hold their sums in memory."""
        return (slice(n, n + _BLOCK_STEPS) for n in range(0, len(self), _BLOCK_STEPS))

    def windows(self, block: slice, before: float, after: float) -> NDArray[np.intp]:
        """(2, N): for each step, the first step from `before` it, and that after `after` it.

        Both are signed seconds. A window beyond the recording is its nearest step.
        """
        times = self.times[block]
        first = np.searchsorted(self.times, times + before - 1e-6).clip(0, len(self) - 1)
        stop = np.searchsorted(self.times, times + after + 1e-6).clip(first + 1)
        return np.stack([first, stop])

    def bins(self, feature: str, first: int, stop: int) -> Bins | None:
        """Those that the frames from `first` to before `stop` touch, in order."""
        low, high = np.searchsorted(self.chunks, [first, stop - 1], "right") - 1
        pieces = [
            piece.take((piece.frames[:, 1] > first) & (piece.frames[:, 0] < stop))
            for path in self.encodings[feature][low : high + 1]
            for piece in _read_bins(path)
        ]
        if self.subject is not None:
            pieces = [
                each.take(np.isin(each.subjects, [self.subject, EVERYONE])) for each in pieces
            ]
        if not (pieces := [piece for piece in pieces if len(piece.frames)]):
            return None
        joined = Bins.concatenate(pieces)
        return joined.take(np.argsort(joined.frames[:, 0], kind="stable"))

    def pooled(
        self, block: slice, feature: str, window: tuple[float, float], what: str, width: int
    ) -> NDArray[np.float32]:
        """(N, width) sums over the bins around each step, divided by the number of steps."""
        windows = self.windows(block, *window)
        first, stop = self.frames[windows]
        bins = self.bins(feature, first[0], stop[-1])
        if bins is None:
            return np.zeros((len(first), width), np.float32)
        inside = (bins.frames[:, 1] > first[:, None]) & (bins.frames[:, 0] < stop[:, None])
        shares = csr_array(inside / np.diff(windows, axis=0).T, dtype=np.float32)
        return shares @ getattr(bins, what).reshape(-1, width)

    def encoded(
        self, block: slice, feature: str, window: tuple[float, float], codebook: Codebook
    ) -> NDArray[np.float32]:
        """(N, bin_width): those sums, normalised."""
        sums = self.pooled(block, feature, window, "sums", codebook.bin_width)
        return codebook.normalise(sums.reshape(-1, codebook.width)).reshape(len(sums), -1)


@lru_cache(maxsize=32)
def _read_bins(path: Path) -> list[Bins]:
    return list(EncodingFile(path).bins())


def window_means(values: NDArray, windows: NDArray) -> NDArray[np.float32]:
    """(N, D) means of the rows of `values` in (2, N) rising windows."""
    low, high = windows[0, 0], windows[1, -1]
    totals = np.zeros((high - low + 1, values.shape[1]))
    np.cumsum(values[low:high], axis=0, out=totals[1:])
    first, stop = windows - low
    return ((totals[stop] - totals[first]) / (stop - first)[:, None]).astype(np.float32)
