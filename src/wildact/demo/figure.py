"""An articulated figure of capsules, standing at the origin and facing along z."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from wildact.demo.actions import Limb, Posture
from wildact.demo.script import ACTORS
from wildact.demo.solids import CAPSULE, Paint, Solid, moved, turned
from wildact.demo.textures import CLOTH, SKIN

_THIGH, _SHIN, _ANKLE_HEIGHT = 0.43, 0.42, 0.07
_UPPER_ARM, _FOREARM = 0.29, 0.31
_DARK = (0.25, 0.22, 0.22)
_SHOES = (1.25, 1.25, 1.25)


@dataclass(frozen=True)
class Build:
    """How an actor looks. `height` and `girth` scale a figure of about 1.75 m."""

    height: float
    girth: float
    shirt: Paint
    trousers: Paint
    skin: Paint


_BUILDS = (
    Build(0.96, 1.00, (1.25, 0.40, 0.30), (0.36, 0.42, 0.62), (1.20, 0.92, 0.74)),
    Build(1.03, 1.15, (0.30, 0.66, 1.15), (0.46, 0.44, 0.44), (0.72, 0.50, 0.38)),
    Build(0.93, 1.05, (1.30, 1.00, 0.26), (0.30, 0.48, 0.52), (1.18, 0.94, 0.70)),
    Build(1.00, 1.20, (0.30, 0.88, 0.62), (0.52, 0.42, 0.36), (0.92, 0.66, 0.48)),
    Build(0.98, 1.05, (0.84, 0.44, 1.05), (0.38, 0.40, 0.50), (0.80, 0.56, 0.42)),
    Build(1.02, 1.10, (1.30, 0.62, 0.22), (0.30, 0.44, 0.70), (1.22, 0.94, 0.78)),
)
BUILDS = dict(zip(ACTORS, _BUILDS, strict=True))


def figure(build: Build, posture: Posture) -> list[Solid]:
    """The same solids in the same order for every posture."""
    chest = turned("x", posture.lean)
    solids = _trunk(build, chest)
    ankles = []
    for side, arm, leg in zip((1, -1), posture.arms, posture.legs, strict=True):
        solids += _arm(build, chest @ moved((side * 0.19 * build.girth**0.5, 0.47, 0)), arm, side)
        parts, ankle = _leg(build, moved((side * 0.09, 0, 0)), leg, side)
        solids += parts
        ankles.append(ankle)
    height = _ANKLE_HEIGHT + posture.lift - min(ankle[1] for ankle in ankles)
    forward = -ankles[0][2] if posture.travel is None else posture.travel
    hips = np.diag([*[build.height] * 3, 1]) @ moved((0, height, forward))
    return [replace(solid, pose=hips @ solid.pose) for solid in solids]


def _capsule(
    pose: NDArray, reach: tuple[float, float, float], colour: Paint, texture: int = CLOTH
) -> Solid:
    return Solid(CAPSULE, pose, reach, colour, texture)


def _bone(
    joint: NDArray, length: float, radius: float, colour: Paint, texture: int = CLOTH
) -> Solid:
    reach = (radius, length / 2 + radius, radius)
    return _capsule(joint @ moved((0, -length / 2, 0)), reach, colour, texture)


def _trunk(build: Build, chest: NDArray) -> list[Solid]:
    girth, across = build.girth, turned("z", 90)
    return [
        _capsule(moved((0, 0.02, 0)) @ across, (0.11, 0.17 * girth, 0.11 * girth), build.trousers),
        _capsule(chest @ moved((0, 0.26, 0)), (0.16 * girth, 0.28, 0.115 * girth), build.shirt),
        _capsule(chest @ moved((0, 0.45, 0)) @ across, (0.08, 0.22, 0.09 * girth), build.shirt),
        _capsule(chest @ moved((0, 0.56, 0)), (0.045, 0.1, 0.045), build.skin, SKIN),
        _capsule(chest @ moved((0, 0.70, 0.015)), (0.09, 0.12, 0.1), build.skin, SKIN),
        _capsule(chest @ moved((0, 0.735, -0.015)), (0.1, 0.105, 0.108), _DARK),
    ]


def _joint(limb: Limb, side: int) -> NDArray:
    return (
        turned("x", -limb.swing) @ turned("z", side * limb.spread) @ turned("y", side * limb.twist)
    )


def _arm(build: Build, socket: NDArray, arm: Limb, side: int) -> list[Solid]:
    shoulder = socket @ _joint(arm, side)
    elbow = shoulder @ moved((0, -_UPPER_ARM, 0)) @ turned("x", -arm.bend)
    return [
        _bone(shoulder, _UPPER_ARM, 0.056 * build.girth, build.shirt),
        _bone(elbow, _FOREARM - 0.06, 0.047 * build.girth, build.shirt),
        _bone(elbow @ moved((0, -_FOREARM, 0)), 0.06, 0.045, build.skin, SKIN),
    ]


def _leg(build: Build, socket: NDArray, leg: Limb, side: int) -> tuple[list[Solid], NDArray]:
    hip = socket @ _joint(leg, side)
    knee = hip @ moved((0, -_THIGH, 0)) @ turned("x", leg.bend)
    ankle = knee @ moved((0, -_SHIN, 0))
    parts = [
        _bone(hip, _THIGH, 0.08 * build.girth, build.trousers),
        _bone(knee, _SHIN - 0.04, 0.062 * build.girth, build.trousers),
        _bone(ankle @ moved((0, -0.02, -0.02)) @ turned("x", -90), 0.15, 0.05, _SHOES),
    ]
    return parts, ankle[:3, 3]


# How many solids a figure has. The first is its hips.
PARTS = len(figure(_BUILDS[0], Posture()))
