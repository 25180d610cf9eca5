"""Decode a clip once, to learn its frames and whether it can be used."""

from wildact.core.clip import Source
from wildact.settings.stages import WorkingSettings
from wildact.video.footage import FOOTAGE, write_footage
from wildact.video.inspection import inspect
from wildact.workflow.job import Order, run_job

REJECTED_AS = FOOTAGE


def run(order: Order) -> None:
    footage = inspect(Source(**order.args["source"]), WorkingSettings(**order.args["working"]))
    write_footage(order.output, footage)


if __name__ == "__main__":
    run_job(run, REJECTED_AS)
