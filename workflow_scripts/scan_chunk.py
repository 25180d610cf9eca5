"""Decode one stretch of a long clip, for its inspection."""

from wildact.core.clip import Source
from wildact.settings.stages import WorkingSettings
from wildact.storage.state import FITTED, write_state
from wildact.video.inspection import look
from wildact.video.layouts import find_views
from wildact.workflow.order import Order

REJECTED_AS = FITTED


def run(order: Order) -> None:
    start, end = order.params.stretch
    stretch = Source(**order.params.source | {"start": start, "end": end})
    working = WorkingSettings(**order.params.working)
    sighting = look(stretch, find_views(stretch), working, keep=False)
    write_state(order.output, sighting.state())
