"""One kind of local feature, from a clip's left or only view."""

from importlib import import_module

from wildact.settings.base import settings_for
from wildact.storage.features import DESCRIPTORS
from wildact.workflow.descriptors import store_descriptors
from wildact.workflow.inputs import recognisable_footage
from wildact.workflow.job import Order, run_job

REJECTED_AS = DESCRIPTORS


def run(order: Order) -> None:
    kind = import_module(order.args["module"])
    footage = recognisable_footage(order)
    features = kind.describe(footage, *settings_for(kind.describe, order.args["settings"]))
    store_descriptors(order.output, features, footage.extent, getattr(kind, "CHANNELS", None))


if __name__ == "__main__":
    run_job(run, REJECTED_AS)
