"""The places in one stereo clip where its 3D motion is described."""

from wildact.features.interest_points.detect import detect
from wildact.features.interest_points.points import write_points
from wildact.geometry.scene_flow.store import read_scene_flow
from wildact.schemas.scene_flow import INTEREST_POINTS
from wildact.settings.interest_points import InterestPointSettings
from wildact.settings.working import WorkingSettings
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
