"""Scene flow as pictures."""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.geometry.scene_flow.field import SceneFlow
from wildact.video.viewport import Viewport

_ARROW_SPACING, _LONGEST_ARROW = 17, 22  # pixels
_TOWARDS, _ACROSS, _AWAY = (255, 110, 30), (235, 235, 225), (40, 140, 255)


def draw_field(
    field: SceneFlow, picture: NDArray[np.uint8], view: Viewport
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """RGB pictures of depth and of 3D motion. `picture` is the field's frame in `view`."""
    rows, columns = np.indices(picture.shape[:2])
    x, y = view.to_source(columns.ravel(), rows.ravel())
    position, velocity = (part.reshape(picture.shape) for part in field.sample(x, y))
    reliable = field.reliable(x, y).reshape(picture.shape[:2])
    depth = _depth_picture(position[..., 2], reliable)
    return depth, _motion_picture(picture, velocity * reliable[..., None])


def _depth_picture(depth: NDArray, reliable: NDArray) -> NDArray[np.uint8]:
    nearness = 1 / np.maximum(depth, 1e-9)
    far, near = np.percentile(nearness[reliable] if reliable.any() else nearness, (1, 99))
    level = np.clip((nearness - far) / max(near - far, 1e-12), 0, 1)
    colours = cv2.applyColorMap((255 * level).astype(np.uint8), cv2.COLORMAP_VIRIDIS)[..., ::-1]
    return (colours * np.where(reliable, 1, 0.6)[..., None]).astype(np.uint8)


def _motion_picture(picture: NDArray[np.uint8], velocity: NDArray) -> NDArray[np.uint8]:
    canvas: NDArray = np.repeat(
        cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[..., None] // 3, 3, axis=2
    )
    speed = np.linalg.norm(velocity, axis=-1)
    if not speed.any():
        return canvas
    fast = np.percentile(speed[speed > 0], 90)
    velocity = velocity / np.maximum(speed, fast)[..., None]
    away = velocity[..., 2] / np.maximum(np.linalg.norm(velocity, axis=-1), 1e-9)
    ramp = np.array([_TOWARDS, _ACROSS, _AWAY]).T
    colours = np.dstack([np.interp(away, (-0.8, 0, 0.8), channel) for channel in ramp])
    opacity = 0.9 * np.minimum(3 * speed / fast, 1)[..., None]
    canvas = (canvas + opacity * (colours - canvas)).astype(np.uint8)
    arrows = _LONGEST_ARROW * velocity[::_ARROW_SPACING, ::_ARROW_SPACING, :2]
    for row, column in np.argwhere(np.linalg.norm(arrows, axis=-1) > 6):
        tail = _ARROW_SPACING * np.array([column, row])
        ends = np.rint([tail, tail + arrows[row, column]]).astype(int).tolist()
        for colour, thickness in (((0, 0, 0), 2), ((255, 255, 255), 1)):
            cv2.arrowedLine(canvas, ends[0], ends[1], colour, thickness, cv2.LINE_AA, tipLength=0.3)
    return canvas
