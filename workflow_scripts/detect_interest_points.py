"""The places in one chunk of a stereo clip where its 3D motion is described."""

from wildact.features.motion3d.detect import detect
from wildact.features.motion3d.points import INTEREST_POINTS, write_points
from wildact.geometry.scene_flow.store import read_scene_flow
from wildact.settings.stages import InterestPointSettings, WorkingSettings
from wildact.workflow.order import Order

REJECTED_AS = INTEREST_POINTS


def run(order: Order) -> None:
    points = detect(
        order.chunk(),
        read_scene_flow(order.input.scene_flow),
        WorkingSettings(**order.params.working),
        InterestPointSettings(**order.params.interest_points),
    )
    write_points(order.output, points)
