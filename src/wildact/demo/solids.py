"""The two shapes that a rendered scene is built from. The world's y axis points up."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

BOX, CAPSULE, HALL = range(3)
type Paint = tuple[float, float, float]


@dataclass(frozen=True)
class Solid:
    """A box, a capsule along its own y axis, or the hall: a box seen from inside.

    pose: (4, 4), from the solid's own axes, with the origin at its centre, to the world.
    reach: half its size along each axis. A capsule's ends are rounded by reach[0].
    colour: multiplies the texture; 1 leaves it as it is.
    """

    shape: int
    pose: NDArray[np.float64]
    reach: tuple[float, float, float]
    colour: Paint
    texture: int


def moved(offset: ArrayLike) -> NDArray[np.float64]:
    pose = np.eye(4)
    pose[:3, 3] = offset
    return pose


def turned(axis: str, degrees: float) -> NDArray[np.float64]:
    first, second = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}[axis]
    pose = np.eye(4)
    pose[first, first] = pose[second, second] = np.cos(np.radians(degrees))
    pose[second, first] = np.sin(np.radians(degrees))
    pose[first, second] = -pose[second, first]
    return pose
