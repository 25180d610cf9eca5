"""How far each subject of a recording goes in each bin of time."""

import pyarrow as pa

from wildact.storage.subjects import read_subjects
from wildact.subjects.linking import linked
from wildact.subjects.travel import TRAVEL, travel_rows
from wildact.workflow.order import Order

REJECTED_AS = TRAVEL


def run(order: Order) -> None:
    paths, footage = order.input.chunks, order.footage()
    chunks = enumerate(linked(map(read_subjects, paths)))
    own = ((subjects, footage.chunk(number, len(paths))) for number, subjects in chunks)
    rows = travel_rows(own, footage, order.params.summary_seconds)
    order.output.write(TRAVEL, [pa.Table.from_pylist(rows, TRAVEL)])
