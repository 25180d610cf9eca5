"""Local features on disk, written and read in batches so that long clips fit in memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wildact.core.features import Extent, LocalFeatures
from wildact.dataset.signature import file_state
from wildact.storage.artifact import Artifact, open_artifact

# `vector` holds the raw values: a list column takes many times as long to read.
DESCRIPTORS = pa.schema(
    [("frame", pa.int32()), ("x", pa.float32()), ("y", pa.float32()), ("vector", pa.binary())]
)
OF_SUBJECTS = DESCRIPTORS.append(pa.field("subject", pa.int16()))

_BATCH_ROWS = 8192
_SAMPLED_BATCHES = 3

type Mirror = Callable[[LocalFeatures, Extent], LocalFeatures]
type Viewer = Callable[[LocalFeatures], LocalFeatures]


def write_features(
    target: Artifact,
    batches: Iterable[LocalFeatures],
    extent: Extent,
    channels: Mapping[str, int] | None,
    schema: pa.Schema = DESCRIPTORS,
) -> None:
    """`channels` gives the name and width of each part of the vector. Without, it is one part."""
    info: dict[str, Any] = {"extent": asdict(extent), "channels": channels or {}, "dtype": "uint8"}

    def tables() -> Iterator[pa.Table]:
        for batch in _regroup(batches):
            info["dtype"] = batch.vector.dtype.name
            info["channels"] = channels or {"vector": batch.vector.shape[1]}
            vector = np.ascontiguousarray(batch.vector)
            row_type = pa.binary(vector[0].nbytes)
            rows = pa.Array.from_buffers(row_type, len(batch), [None, pa.py_buffer(vector)])
            columns = [batch.frame, batch.x, batch.y, rows, batch.subject][: len(schema)]
            yield pa.table(columns, schema.names).cast(schema)

    target.write(schema, tables(), info)


class FeatureFile:
    """One clip's features, in batches. With `mirror`, each is followed by its twin.

    Only one in `every` is read, and `view` changes them as they are read.
    """

    def __init__(
        self,
        path: Path | str,
        mirror: Mirror | None = None,
        view: Viewer | None = None,
        every: int = 1,
    ) -> None:
        self._version = path, file_state(str(path))
        file, info = _opened(self._version)
        self.extent = Extent(**info["extent"])
        self.channels: dict[str, int] = info["channels"]
        self._dtype, self._schema = np.dtype(info["dtype"]), file.schema_arrow
        self._mirror, self._view, self._every = mirror, view, every
        stored = [file.metadata.row_group(n).num_rows for n in range(file.num_row_groups)]
        self._sizes = -(-np.array(stored, int) // every) * (2 if mirror else 1)

    def __len__(self) -> int:
        return int(self._sizes.sum())

    def __iter__(self) -> Iterator[LocalFeatures]:
        return chain.from_iterable(self.views())

    def views(self) -> Iterator[list[LocalFeatures]]:
        """Each batch, and with `mirror` its twin, which has the same features in the same order."""
        return (self._views(self._stored(group)) for group in range(len(self._sizes)))

    def sample(self, count: int, rng: np.random.Generator) -> LocalFeatures:
        """`count` random features, or all there are. Of a long clip, only some batches are read."""
        groups = rng.permutation(len(self._sizes))
        ends = np.cumsum(self._sizes[groups])
        used = max(int(np.searchsorted(ends, count)) + 1, _SAMPLED_BATCHES)
        stored = LocalFeatures.concatenate([self._stored(group) for group in groups[:used]])
        total = len(stored) * (2 if self._mirror else 1)
        twins, rows = np.divmod(rng.choice(total, min(count, total), replace=False), len(stored))
        # Only those that were drawn are turned and mirrored.
        views = self._views(stored.take(rows))
        return LocalFeatures.concatenate([view.take(twins == n) for n, view in enumerate(views)])

    def read(self) -> LocalFeatures:
        return LocalFeatures.concatenate([self._unpack(self._schema.empty_table()), *self])

    def _stored(self, group: int) -> LocalFeatures:
        batch = self._unpack(_row_group(self._version, group))
        return batch.take(slice(None, None, self._every))

    def _views(self, batch: LocalFeatures) -> list[LocalFeatures]:
        batch = self._view(batch) if self._view else batch
        return [batch, self._mirror(batch, self.extent)] if self._mirror else [batch]

    def _unpack(self, table: pa.Table) -> LocalFeatures:
        frame, x, y, rows, *subject = (column.combine_chunks() for column in table.columns)
        width = sum(self.channels.values())
        values = np.frombuffer(rows.buffers()[2] or b"", self._dtype, len(rows) * width)
        vectors, owners = values.reshape(len(rows), width), (own.to_numpy() for own in subject)
        return LocalFeatures(frame.to_numpy(), x.to_numpy(), y.to_numpy(), vectors, *owners)


# A job reads each of a chunk's files for several encodings.
@lru_cache(maxsize=8)
def _opened(version: tuple) -> tuple[pq.ParquetFile, dict[str, Any]]:
    return open_artifact(version[0])


@lru_cache(maxsize=8)
def _row_group(version: tuple, group: int) -> pa.Table:
    return _opened(version)[0].read_row_group(group, use_threads=False)


def read_features(path: Path | str) -> LocalFeatures:
    """All the features in a `descriptors/{feature}.parquet` file."""
    return FeatureFile(path).read()


def _regroup(batches: Iterable[LocalFeatures]) -> Iterator[LocalFeatures]:
    """Join small batches: a row group costs far more than a row."""
    held: list[LocalFeatures] = []
    rows = 0
    for batch in filter(len, batches):
        held.append(batch)
        rows += len(batch)
        if rows >= _BATCH_ROWS:
            yield LocalFeatures.concatenate(held)
            held, rows = [], 0
    if held:
        yield LocalFeatures.concatenate(held)
