"""Put the subjects of a long clip's chunks together, each under one name."""

from wildact.storage.subjects import SUBJECTS, read_subjects, write_subjects
from wildact.subjects.linking import linked
from wildact.workflow.order import Order

REJECTED_AS = SUBJECTS


def run(order: Order) -> None:
    paths, footage = order.input.chunks, order.footage()
    chunks = enumerate(linked(map(read_subjects, paths)))
    write_subjects(order.output, (own.during(footage.chunk(n, len(paths))) for n, own in chunks))
