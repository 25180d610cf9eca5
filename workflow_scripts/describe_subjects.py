"""One kind of feature of a chunk's subjects."""

from importlib import import_module

from wildact.settings.stages import WorkingSettings
from wildact.storage.features import OF_SUBJECTS
from wildact.storage.subjects import read_subjects
from wildact.workflow.order import Order

REJECTED_AS = OF_SUBJECTS


def run(order: Order) -> None:
    params, subjects = order.params, read_subjects(order.input.subjects)
    chunk = order.pictured_chunk() if params.pictured else order.chunk()
    describe, working = import_module(params.module).describe, WorkingSettings(**params.working)
    channels, features = describe(chunk, subjects, working, *params.variant)
    order.store_features(features, channels, OF_SUBJECTS)
