"""A clip's stereo calibration, as one row."""

import pyarrow as pa

# OpenCV's matrices, row by row, in the source's pixels.
RIG_FIELDS = [(name, pa.list_(pa.float64())) for name in ("M1", "D1", "M2", "D2", "R", "T")]

CALIBRATION = pa.schema(
    [
        ("focal_px", pa.float64()),
        ("focal_low_px", pa.float64()),
        ("focal_high_px", pa.float64()),
        ("focal_source", pa.string()),
        ("k1", pa.float64()),
        ("shift_px", pa.float64()),
        ("focal_samples_px", pa.list_(pa.float64())),
        *RIG_FIELDS,
    ]
)
