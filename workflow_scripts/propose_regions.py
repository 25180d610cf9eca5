"""One source's candidate regions for a chunk."""

from importlib import import_module

from wildact.settings.base import settings_for
from wildact.storage.regions import REGIONS, write_regions
from wildact.workflow.order import Order

REJECTED_AS = REGIONS


def run(order: Order) -> None:
    kind = import_module(order.params.module)
    settings = settings_for(kind.propose, order.params.settings)
    others = {path.stem: path for path in order.input.others}
    write_regions(order.output, kind.propose(order.chunk(), *settings, **others))
