"""One kind of 3D motion descriptor, at a chunk's interest points."""

from importlib import import_module

from wildact.features.motion3d.points import read_points
from wildact.geometry.scene_flow.store import read_scene_flow
from wildact.storage.features import DESCRIPTORS
from wildact.workflow.order import Order

REJECTED_AS = DESCRIPTORS


def run(order: Order) -> None:
    kind = import_module(order.params.module)
    features = kind.describe(
        order.chunk(),
        read_scene_flow(order.input.scene_flow),
        read_points(order.input.points),
        *order.params.variant,
        *order.settings_for(kind.describe),
    )
    order.store_features(features, kind.CHANNELS)
