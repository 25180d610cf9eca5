"""One source's candidate regions for a clip."""

from importlib import import_module

from wildact.settings.base import settings_for
from wildact.storage.regions import REGIONS, write_regions
from wildact.workflow.inputs import recognisable_footage
from wildact.workflow.job import Order, run_job

REJECTED_AS = REGIONS


def run(order: Order) -> None:
    source = import_module(order.args["module"])
    settings = settings_for(source.propose, order.args["settings"])
    write_regions(order.output, source.propose(recognisable_footage(order), *settings))


if __name__ == "__main__":
    run_job(run, REJECTED_AS)
