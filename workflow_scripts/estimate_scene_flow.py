"""Scene flow for one clip, from its calibration or else from a generic one."""

from wildact.geometry.calibration.store import read_calibration
from wildact.geometry.rig import generic_rig
from wildact.geometry.scene_flow.estimate import estimate_scene_flow
from wildact.geometry.scene_flow.store import SCENE_FLOW, write_scene_flow
from wildact.settings.stages import SceneFlowSettings
from wildact.workflow.inputs import footage_of
from wildact.workflow.job import Order, run_job

REJECTED_AS = SCENE_FLOW


def run(order: Order) -> None:
    footage = footage_of(order, "3D motion", shortest=2, stereo=True)
    calibration = order.inputs.get("calibration")
    rig = (
        read_calibration(calibration).rig
        if calibration
        else generic_rig(footage.width, footage.height)
    )
    settings = SceneFlowSettings(**order.args["scene_flow"])
    write_scene_flow(order.output, estimate_scene_flow(footage, rig, settings))


if __name__ == "__main__":
    run_job(run, REJECTED_AS)
