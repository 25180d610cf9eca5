"""Fitted state, and what a run records about itself."""

import pyarrow as pa

# A JSON text and the NumPy arrays that it names, each in one or more rows.
FITTED = pa.schema([("name", pa.string()), ("content", pa.large_binary())])

STAGES = pa.schema(
    [
        ("stage", pa.string()),
        ("tasks", pa.int64()),
        ("cpu_seconds", pa.float64()),
        ("peak_memory_mb", pa.float64()),
    ]
)

TAKES = pa.schema([(name, pa.string()) for name in ("clip", "label", "split", "group")])
