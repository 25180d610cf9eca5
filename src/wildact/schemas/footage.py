"""The frames of a clip, as the checking pass found them."""

import pyarrow as pa

# `right_frame` is the frame of the right view that goes with `frame`.
FOOTAGE = pa.schema([("frame", pa.int32()), ("time", pa.float64()), ("right_frame", pa.int32())])
