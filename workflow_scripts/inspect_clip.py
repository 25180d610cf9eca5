"""Learn a clip's frames and whether it can be used, by decoding it or from its chunks' scans."""

from wildact.core.clip import Source
from wildact.settings.stages import WorkingSettings
from wildact.storage.state import read_state
from wildact.video.footage import FOOTAGE, write_footage
from wildact.video.inspection import Sighting, conclude, look
from wildact.video.layouts import find_views
from wildact.workflow.order import Order

REJECTED_AS = FOOTAGE


def run(order: Order) -> None:
    source, working = Source(**order.params.source), WorkingSettings(**order.params.working)
    views = find_views(source)
    scanned = [Sighting.from_state(read_state(path)) for path in order.input.scans]
    write_footage(order.output, conclude(source, views, scanned or [look(source, views, working)]))
