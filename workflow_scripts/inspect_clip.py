"""Decode a clip once, to learn its frames and whether it can be used."""

from wildact.dataset.clip import Source
from wildact.schemas.footage import FOOTAGE
from wildact.settings.working import WorkingSettings
from wildact.video.footage import write_footage
from wildact.video.inspection import inspect
from wildact.workflow.job import Order, run_job

REJECTED_AS = FOOTAGE


def run(order: Order) -> None:
    footage = inspect(Source(**order.args["source"]), WorkingSettings(**order.args["working"]))
    write_footage(order.output, footage)


if __name__ == "__main__":
    run_job(run, REJECTED_AS)
