"""Scene flow for one chunk, from its clip's calibration or else from a generic one."""

from wildact.geometry.calibration.store import read_calibration
from wildact.geometry.rig import generic_rig
from wildact.geometry.scene_flow.estimate import estimate_scene_flow
from wildact.geometry.scene_flow.store import SCENE_FLOW, write_scene_flow
from wildact.settings.stages import SceneFlowSettings
from wildact.workflow.order import Order

REJECTED_AS = SCENE_FLOW


def run(order: Order) -> None:
    footage = order.footage("3D motion", shortest=2, stereo=True).around(order.frames)
    rig = (
        read_calibration(order.input.calibration).rig
        if order.input.calibration
        else generic_rig(footage.width, footage.height)
    )
    settings = SceneFlowSettings(**order.params.scene_flow)
    write_scene_flow(order.output, estimate_scene_flow(footage, rig, settings, order.params.fps))
