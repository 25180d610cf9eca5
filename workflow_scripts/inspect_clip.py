"""Learn a clip's frames and whether it can be used, by decoding it or from its chunks' scans."""

from wildact.core.clip import Source
from wildact.dataset.media import is_pose
from wildact.settings.stages import WorkingSettings
from wildact.storage.state import read_state
from wildact.video.footage import FOOTAGE, write_footage
from wildact.video.inspection import Sighting, conclude, look
from wildact.video.layouts import find_views
from wildact.video.pose_only import footage_of_poses
from wildact.workflow.order import Order

REJECTED_AS = FOOTAGE


def run(order: Order) -> None:
    source, working = Source(**order.params.source), WorkingSettings(**order.params.working)
    if is_pose(source.video):
        write_footage(order.output, footage_of_poses(source))
        return
    views = find_views(source)
    scanned = [Sighting.from_state(read_state(path)) for path in order.input.scans]
    write_footage(order.output, conclude(source, views, scanned or [look(source, views, working)]))
