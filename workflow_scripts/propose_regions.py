"""One source's candidate regions for a chunk."""

from importlib import import_module

from wildact.storage.regions import REGIONS, write_regions
from wildact.workflow.order import Order

REJECTED_AS = REGIONS


def run(order: Order) -> None:
    kind = import_module(order.params.module)
    settings = order.settings_for(kind.propose)
    others = {path.stem: path for path in order.input.others}
    write_regions(order.output, kind.propose(order.pictured_chunk(), *settings, **others))
