"""Join a recording's drawn chunks, without encoding them again."""

import pyarrow as pa

from wildact.storage.artifact import open_artifact
from wildact.video.writing import join_videos
from wildact.workflow.order import Order

REJECTED_AS = pa.schema([("clip", pa.string())])


def run(order: Order) -> None:
    parts = [(p.with_suffix(".mp4"), open_artifact(p)[1]["start"]) for p in order.input.parts]
    join_videos(order.outputs[1].path, parts)
    # Written last: its key vouches for the video.
    order.output.write(REJECTED_AS, [])
