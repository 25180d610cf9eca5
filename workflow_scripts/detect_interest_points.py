"""The places in one stereo clip where its 3D motion is described."""

from wildact.features.motion3d.detect import detect
from wildact.features.motion3d.points import INTEREST_POINTS, write_points
from wildact.geometry.scene_flow.store import read_scene_flow
from wildact.settings.stages import InterestPointSettings, WorkingSettings
from wildact.workflow.inputs import recognisable_footage
from wildact.workflow.job import Order, run_job

REJECTED_AS = INTEREST_POINTS


def run(order: Order) -> None:
    points = detect(
        recognisable_footage(order),
        read_scene_flow(order.inputs["scene_flow"]),
        WorkingSettings(**order.args["working"]),
        InterestPointSettings(**order.args["interest_points"]),
    )
    write_points(order.output, points)


if __name__ == "__main__":
    run_job(run, REJECTED_AS)
