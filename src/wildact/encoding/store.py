"""A clip's encodings on disk."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from wildact.encoding.encoded import Encoded
from wildact.storage.artifact import Artifact, read_artifact

# Arrays are raw bytes: float32 values, int32 indices. Dense regions have no indices.
ENCODINGS = pa.schema(
    [
        ("codebook", pa.string()),
        ("whole", pa.large_binary()),
        ("region_width", pa.int32()),
        ("region_values", pa.large_binary()),
        ("region_columns", pa.large_binary()),
        ("region_starts", pa.large_binary()),
    ]
)


def write_encodings(target: Artifact, encodings: Mapping[str, Encoded]) -> None:
    rows = [{"codebook": name, **_pack(encoded)} for name, encoded in encodings.items()]
    target.write(ENCODINGS, [pa.Table.from_pylist(rows, ENCODINGS)])


def read_encodings(path: Path | str) -> dict[str, Encoded]:
    table, _ = read_artifact(path)
    return {row["codebook"]: _unpack(row) for row in table.to_pylist()}


def _pack(encoded: Encoded) -> dict[str, Any]:
    row: dict[str, Any] = {"whole": encoded.whole.astype(np.float32).tobytes()}
    regions = encoded.regions
    if regions is None:
        return row
    row["region_width"] = regions.shape[1]
    if isinstance(regions, np.ndarray):
        return row | {"region_values": regions.astype(np.float32).tobytes()}
    return row | {
        "region_values": regions.data.astype(np.float32).tobytes(),
        "region_columns": regions.indices.astype(np.int32).tobytes(),
        "region_starts": regions.indptr.astype(np.int32).tobytes(),
    }


def _unpack(row: Mapping[str, Any]) -> Encoded:
    whole = np.frombuffer(row["whole"], np.float32)
    width = row["region_width"]
    if width is None:
        return Encoded(whole)
    values = np.frombuffer(row["region_values"], np.float32)
    if row["region_starts"] is None:
        return Encoded(whole, values.reshape(-1, width))
    columns = np.frombuffer(row["region_columns"], np.int32)
    starts = np.frombuffer(row["region_starts"], np.int32)
    return Encoded(whole, csr_array((values, columns, starts), shape=(len(starts) - 1, width)))
