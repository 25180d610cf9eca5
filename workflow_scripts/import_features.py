"""Check a user's own descriptors for a chunk, and store them like any other."""

from pathlib import Path

from wildact.features.own import read_own_features
from wildact.storage.features import DESCRIPTORS
from wildact.workflow.order import Order

REJECTED_AS = DESCRIPTORS


def run(order: Order) -> None:
    order.store_features(read_own_features(Path(order.params.file), order.share), None)
