"""Check a user's own descriptors for a clip, and store them like any other."""

from pathlib import Path

from wildact.features.own import read_own_features
from wildact.storage.features import DESCRIPTORS
from wildact.workflow.descriptors import store_descriptors
from wildact.workflow.inputs import footage_of
from wildact.workflow.job import Order, run_job

REJECTED_AS = DESCRIPTORS


def run(order: Order) -> None:
    footage = footage_of(order, "recognition", shortest=1)
    store_descriptors(order.output, read_own_features(Path(order.args["file"])), footage.extent)


if __name__ == "__main__":
    run_job(run, REJECTED_AS)
