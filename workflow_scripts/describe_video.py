"""One kind of local feature, from a chunk's left or only view."""

from importlib import import_module

from wildact.storage.features import DESCRIPTORS
from wildact.workflow.order import Order

REJECTED_AS = DESCRIPTORS


def run(order: Order) -> None:
    kind = import_module(order.params.module)
    settings = order.settings_for(kind.describe)
    others = {path.stem: path for path in order.input.others}
    features = kind.describe(order.pictured_chunk(), *settings, **others)
    order.store_features(features, getattr(kind, "CHANNELS", None))
