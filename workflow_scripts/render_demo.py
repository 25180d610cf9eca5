"""Render the demo set."""

import pyarrow as pa

from wildact.demo.dataset import write_demo
from wildact.demo.script import takes
from wildact.workflow.order import Order

TAKES = pa.schema([(name, pa.string()) for name in ("clip", "label", "split", "group")])


def run(order: Order) -> None:
    write_demo(order.output.path.parent, order.params.seed)
    # Written last: its key vouches for the videos.
    rows = [{"clip": take.id, **vars(take)} for take in takes(order.params.seed)]
    order.output.write(TAKES, [pa.Table.from_pylist(rows, TAKES)])
