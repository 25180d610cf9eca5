"""Reading an order's clip, for the scripts that look at frames."""

from wildact.core.clip import Source
from wildact.core.errors import ClipRejected
from wildact.video.footage import Footage, read_footage
from wildact.workflow.job import Order

SHORTEST_TO_RECOGNISE = 10


def footage_of(order: Order, purpose: str, shortest: int, stereo: bool = False) -> Footage:
    footage = read_footage(order.inputs["footage"], Source(**order.args["source"]))
    if stereo and not footage.stereo:
        raise ClipRejected(f"it is mono, and {purpose} needs stereo: give `right` or `layout`")
    if len(footage.frames) < shortest:
        raise ClipRejected(
            f"too short: {purpose} needs {shortest} frames, and it has {len(footage.frames)}"
        )
    return footage


def recognisable_footage(order: Order) -> Footage:
    footage = footage_of(order, "recognition", SHORTEST_TO_RECOGNISE)
    if footage.blank:
        raise ClipRejected("the picture is blank")
    return footage
