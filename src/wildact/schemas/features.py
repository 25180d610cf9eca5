"""Local features and candidate regions."""

import pyarrow as pa

# `vector` holds the raw values: a list column takes many times as long to read.
FEATURES = pa.schema(
    [("frame", pa.int32()), ("x", pa.float32()), ("y", pa.float32()), ("vector", pa.binary())]
)

BOX_FIELDS = [(name, pa.float32()) for name in ("x", "y", "width", "height")]

REGIONS = pa.schema(
    [("region", pa.int32()), ("prior", pa.float32()), ("frame", pa.int32()), *BOX_FIELDS]
)
