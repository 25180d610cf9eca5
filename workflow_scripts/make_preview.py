"""Write a small video of one chunk, and when it starts."""

import pyarrow as pa

from wildact.video.preview import write_preview
from wildact.workflow.order import Order

REJECTED_AS = pa.schema([("start", pa.float64())])


def run(order: Order) -> None:
    chunk = order.footage().part(order.frames)
    write_preview(order.outputs[1].path, chunk)
    # Written last: its key vouches for the video.
    order.output.write(REJECTED_AS, [], {"start": chunk.shown[0]})
