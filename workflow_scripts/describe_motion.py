"""One kind of 3D motion descriptor, at a clip's interest points."""

from importlib import import_module

from wildact.features.motion3d.points import read_points
from wildact.geometry.scene_flow.store import read_scene_flow
from wildact.settings.base import settings_for
from wildact.storage.features import DESCRIPTORS, write_features
from wildact.workflow.inputs import recognisable_footage
from wildact.workflow.job import Order, run_job

REJECTED_AS = DESCRIPTORS


def run(order: Order) -> None:
    kind = import_module(order.args["module"])
    footage = recognisable_footage(order)
    features = kind.describe(
        footage,
        read_scene_flow(order.inputs["scene_flow"]),
        read_points(order.inputs["interest_points"]),
        *order.args["variant"],
        *settings_for(kind.describe, order.args["settings"]),
    )
    write_features(order.output, features, footage.extent, kind.CHANNELS)


if __name__ == "__main__":
    run_job(run, REJECTED_AS)
