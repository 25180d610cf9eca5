"""A chunk's encodings on disk: sums by time bin, and by candidate region."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildact.encoding.bins import Bins
from wildact.storage.artifact import Artifact, open_artifact

# `sums` holds raw float32 values: a bin's cells, or in a last row without frames, the regions.
ENCODINGS = pa.schema(
    [
        *[(name, pa.int32()) for name in ("first_frame", "last_frame")],
        *[(name, pa.large_binary()) for name in ("sums", "moments")],
        ("subject", pa.int16()),
    ]
)


def write_encodings(
    target: Artifact, pieces: Iterable[tuple[Bins, NDArray]], regions: int, width: int
) -> None:
    """`pieces` are as `Codebook.sum_by_bin` gives them."""

    def tables() -> Iterator[pa.Table]:
        by_region = np.zeros((regions, width), np.float32)
        for bins, sums in pieces:
            by_region += sums
            first, stop = bins.frames.T
            rows = ([row.tobytes() for row in values] for values in (bins.sums, bins.moments))
            columns = [first.tolist(), (stop - 1).tolist(), *rows, bins.subjects]
            yield pa.table(columns, schema=ENCODINGS)
        if regions:
            yield pa.table(
                [[None], [None], [by_region.tobytes()], [None], [None]], schema=ENCODINGS
            )

    target.write(ENCODINGS, tables(), {"regions": regions, "width": width})


class EncodingFile:
    def __init__(self, path: Path | str) -> None:
        self._file, info = open_artifact(path)
        self._width: int = info["width"]
        self._groups_of_bins = self._file.num_row_groups - bool(info["regions"])

    def bins(self) -> Iterator[Bins]:
        for table in map(self._read, range(self._groups_of_bins)):
            frames = np.column_stack([table[0].to_numpy(), table[1].to_numpy() + 1])
            moments = np.frombuffer(b"".join(table["moments"].to_pylist()), np.float32)
            subjects = table["subject"].to_numpy()
            yield Bins(frames, self._sums(table), moments.reshape(len(frames), -1), subjects)

    def regions(self) -> NDArray[np.float32]:
        """(R, width), for a file that was made with candidates."""
        return self._sums(self._read(self._groups_of_bins))[0]

    def _read(self, group: int) -> pa.Table:
        return self._file.read_row_group(group, use_threads=False)

    def _sums(self, table: pa.Table) -> NDArray[np.float32]:
        rows = [np.frombuffer(row.as_buffer(), np.float32) for row in table["sums"]]
        return np.reshape(rows, (len(rows), -1, self._width))
