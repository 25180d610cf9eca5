"""One clip's encodings: a row for each codebook."""

import pyarrow as pa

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
