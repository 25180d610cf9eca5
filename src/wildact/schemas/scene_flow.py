"""Scene flow and interest points."""

import pyarrow as pa

# One row for each frame. The binary columns are packed by `geometry.scene_flow.store`.
SCENE_FLOW = pa.schema(
    [
        ("frame", pa.int32()),
        ("seconds", pa.float64()),
        ("shift", pa.float64()),
        ("camera_motion", pa.list_(pa.float64())),
        *[(name, pa.binary()) for name in ("parallax", "trusted", "moving", "motion")],
    ]
)

INTEREST_POINTS = pa.schema([("frame", pa.int32()), ("x", pa.float32()), ("y", pa.float32())])
