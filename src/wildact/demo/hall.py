"""The still part of a scene: a climbing hall, with blocks and pillars at many depths."""

import numpy as np
from numpy.typing import NDArray

from wildact.demo.script import Shot
from wildact.demo.solids import BOX, HALL, Solid, moved, turned
from wildact.demo.textures import STONE, WALL

_HALL_HEIGHT = 7.0
_PAINTS = ((0.62, 0.78, 0.86), (1.0, 0.96, 0.88), (0.94, 0.72, 0.6), (0.7, 0.82, 0.7))
# Bearings in degrees from straight behind the actor. They leave the camera's view clear.
_BEARINGS = (-78, -50, -22, 22, 50, 78)
# No block stands this near to a bystander.
_ROOM = 1.2


def hall(shot: Shot) -> list[Solid]:
    """The hall first, then the stool, which stands there whether or not the actor sits."""
    chance = np.random.default_rng([shot.seed, 0])
    reach = max(6.5, shot.distance + 2.5)
    x, z = chance.uniform(-1, 1, 2)
    pose = turned("y", chance.uniform(0, 360)) @ moved((x, _HALL_HEIGHT / 2, z))
    solids = [
        Solid(HALL, pose, (reach, _HALL_HEIGHT / 2, reach), (1, 1, 1), WALL),
        Solid(BOX, moved((0, 0.2, -0.46)), (0.24, 0.2, 0.17), _PAINTS[1], STONE),
    ]
    for bearing in _BEARINGS:
        width, depth = chance.uniform(0.22, 0.45, 2)
        height = _HALL_HEIGHT / 2 if chance.random() < 0.2 else chance.uniform(0.25, 0.7)
        pose = (
            turned("y", shot.azimuth + bearing + chance.uniform(-9, 9))
            @ moved((0, height, -chance.uniform(1.9, 4.4)))
            @ turned("y", chance.uniform(0, 90))
        )
        paint = _PAINTS[chance.integers(len(_PAINTS))]
        if not shot.bystander or np.hypot(*(pose - bystander_place(shot))[[0, 2], 3]) > _ROOM:
            solids.append(Solid(BOX, pose, (width, height, depth), paint, STONE))
    return solids


def bystander_place(shot: Shot) -> NDArray[np.float64]:
    """Beside the actor and a little behind, half turned to them."""
    side = shot.bystander.side if shot.bystander else 0
    return turned("y", shot.azimuth) @ moved((1.55 * side, 0, -0.4)) @ turned("y", -35 * side)
