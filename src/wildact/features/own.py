"""A user's own descriptors: a Parquet file for each clip, with `frame`, `x`, `y` and `vector`."""

import errno
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wildact.core.errors import ClipRejected
from wildact.core.features import LocalFeatures

_COLUMNS = ["frame", "x", "y", "vector"]
_BATCH_ROWS = 8192


def read_own_features(path: Path, frames: range | None = None) -> Iterator[LocalFeatures]:
    """With `frames`, the parts of the file that have none of them are skipped."""
    if not path.is_file():
        raise ClipRejected(f"its feature file {path} does not exist")
    widths: set[int] = set()
    try:
        file = pq.ParquetFile(path)
        if missing := [name for name in _COLUMNS if name not in file.schema_arrow.names]:
            raise ClipRejected(f"{path} has no column '{missing[0]}'")
        groups = [n for n in range(file.num_row_groups) if _may_hold(file, n, frames)]
        for batch in file.iter_batches(_BATCH_ROWS, groups, _COLUMNS, use_threads=False):
            widths.update(pc.list_value_length(batch["vector"]).unique().to_pylist())
            if len(widths) > 1 or not all(widths):
                raise ClipRejected(f"the vectors in {path} are not all of one length")
            yield _unpack(batch, path)
    except MemoryError:
        raise
    except (pa.ArrowException, OSError) as error:
        if getattr(error, "errno", None) not in (None, errno.EACCES):
            raise
        raise ClipRejected(f"{path} cannot be read as local features: {error}") from error


def _may_hold(file: pq.ParquetFile, group: int, frames: range | None) -> bool:
    if frames is None:
        return True
    column = file.read_row_group(group, ["frame"], use_threads=False)[0]
    numbers = column.cast(pa.float64()).to_numpy()
    return not ((numbers < frames.start) | (numbers >= frames.stop)).all()


def _unpack(batch: pa.RecordBatch, path: Path) -> LocalFeatures:
    columns = [batch["frame"], batch["x"], batch["y"], batch["vector"].flatten()]
    frame, x, y, values = (
        column.cast(pa.float32(), safe=False).to_numpy(zero_copy_only=False) for column in columns
    )
    if not all(np.isfinite(column).all() for column in (frame, x, y, values)):
        raise ClipRejected(f"{path} holds missing or infinite values")
    return LocalFeatures(frame.astype(np.int32), x, y, values.reshape(len(frame), -1))
