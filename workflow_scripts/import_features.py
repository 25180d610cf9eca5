"""Check a user's own descriptors for a clip, and store them like any other."""

from itertools import chain, islice
from pathlib import Path

from wildact.features.own import read_own_features
from wildact.schemas.features import FEATURES
from wildact.storage.features import write_features
from wildact.workflow.inputs import footage_of
from wildact.workflow.job import Order, run_job

REJECTED_AS = FEATURES


def run(order: Order) -> None:
    footage = footage_of(order, "recognition", shortest=1)
    chunks = read_own_features(Path(order.args["file"]))
    first = list(islice(chunks, 1))
    channels = {"vector": chunk.vector.shape[1] for chunk in first}
    write_features(order.output, chain(first, chunks), footage.extent, channels)


if __name__ == "__main__":
    run_job(run, REJECTED_AS)
