"""What the demo set shows. This module is read while planning, so it imports nothing heavy."""

import random
from dataclasses import dataclass
from typing import Literal, get_args

from wildact.core.clip import Layout, Split

Action = Literal["jump", "kick", "sit_down", "stand_up", "walk", "wave"]
RigKind = Literal["parallel", "converged", "rough"]
CameraMotion = Literal["static", "pan", "handheld"]

LAYOUT: Layout = "side-by-side"
SHEET = "clips.csv"
BOXES = "boxes.csv"
ACTORS = ("ada", "ben", "cho", "dev", "eva", "fin")
TEST_ACTORS = ACTORS[4:]
# Each action and each actor meets all of these once. With only four training clips a class, more
# moving cameras or wider angles would leave the appearance-based experiments at chance.
_CAMERA_MOTIONS: tuple[CameraMotion, ...] = (
    "static",
    "static",
    "pan",
    "static",
    "static",
    "handheld",
)


@dataclass(frozen=True)
class Shot:
    """All that decides a rendered stereo clip. Lengths are in metres and angles in degrees."""

    action: Action = "wave"
    actor: str = ACTORS[0]
    tempo: float = 1.0  # 0 freezes the actor
    width: int = 320  # of one view
    height: int = 180
    frames: int = 20
    fps: float = 15.0
    rig: RigKind = "parallel"
    camera_motion: CameraMotion = "static"
    focal: float = 0.9  # in picture widths
    baseline: float = 0.2
    shift: float = 0.0  # added to the right view's principal point, in picture widths
    distortion: float = 0.0  # OpenCV's k1, in both views
    zoom: float = 1.0  # the last frame's focal length over the first's
    azimuth: float = 30.0  # 0 looks the actor in the face
    elevation: float = 8.0
    distance: float = 3.8
    seed: int = 0  # lays out the hall, shakes the camera and misaligns a rough rig


@dataclass(frozen=True)
class Take:
    """One clip of the demo set. `file` is relative to the set's folder."""

    id: str
    label: str
    split: Split
    group: str
    file: str
    shot: Shot


def takes(seed: int = 0) -> list[Take]:
    """Every actor doing every action. The seed changes the shots, never the names."""
    chance = random.Random(seed)
    listed = []
    for row, actor in enumerate(ACTORS):
        split: Split = "test" if actor in TEST_ACTORS else "train"
        for column, action in enumerate(get_args(Action)):
            name = f"{actor}_{action}"
            camera_motion = _CAMERA_MOTIONS[(row + column) % len(_CAMERA_MOTIONS)]
            shot = _random_shot(action, actor, camera_motion, chance)
            listed.append(Take(name, action, split, actor, f"videos/{name}.mp4", shot))
    return listed


def _random_shot(
    action: Action, actor: str, camera_motion: CameraMotion, chance: random.Random
) -> Shot:
    """The rig, the view and the hall are drawn without regard to the action."""
    focal = chance.uniform(0.7, 1.1)
    return Shot(
        action=action,
        actor=actor,
        tempo=chance.uniform(0.9, 1.15),
        rig=chance.choice(get_args(RigKind)),
        camera_motion=camera_motion,
        focal=focal,
        baseline=chance.uniform(0.18, 0.3),
        shift=chance.choice([0.0, 0.0, 0.02]),
        azimuth=chance.uniform(-50, 50),
        elevation=chance.uniform(6, 10),
        distance=focal * chance.uniform(3.7, 4.15),
        seed=chance.randrange(2**31),
    )
