"""What the demo set shows. This module is read while planning, so it imports nothing heavy."""

import random
from dataclasses import dataclass, replace
from typing import Literal, get_args

from wildact.core.clip import Layout, Split

Action = Literal["kick", "push", "sit_down", "spread", "stand_up", "walk", "wave"]
# What a bystander does. It is no class.
Pastime = Literal["jump", "sway"]
RigKind = Literal["parallel", "converged", "rough"]
CameraMotion = Literal["static", "pan", "handheld"]

LAYOUT: Layout = "side-by-side"
SHEET = "clips.csv"
BOXES = "boxes.csv"
ACTORS = ("ada", "ben", "cho", "dev", "eva", "fin")
TEST_ACTORS = ACTORS[4:]
# Degrees from the actor's face. Each test actor is filmed from a side that training never saw. From
# the front a push is motion in depth and a spread is not; from the side it is the other way round.
_TRAINING_AZIMUTHS = (-35, 35)
_TEST_AZIMUTHS = dict(zip(TEST_ACTORS, [(50, 80), (-100, -70)], strict=True))
# Each action and each actor meets all of these.
_CAMERA_MOTIONS: tuple[CameraMotion, ...] = (
    "static",
    "static",
    "pan",
    "static",
    "static",
    "handheld",
)


@dataclass(frozen=True)
class Bystander:
    """`side` is 1 for the right of the picture, and -1 for the left."""

    actor: str
    pastime: Pastime
    side: int


@dataclass(frozen=True)
class Shot:
    """All that decides a rendered stereo clip. Lengths are in metres and angles in degrees."""

    action: Action | Pastime = "wave"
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
    bystander: Bystander | None = None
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
    """Every actor doing every action, half the time beside a bystander.

    The seed changes the shots, never the names.
    """
    chance = random.Random(seed)
    listed = []
    for row, actor in enumerate(ACTORS):
        split: Split = "test" if actor in TEST_ACTORS else "train"
        for column, action in enumerate(get_args(Action)):
            name = f"{actor}_{action}"
            camera_motion = _CAMERA_MOTIONS[(row + column) % len(_CAMERA_MOTIONS)]
            shot = _random_shot(action, actor, camera_motion, chance)
            if (row + column) % 2:
                shot = replace(shot, bystander=_random_bystander(actor, chance))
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
        azimuth=chance.uniform(*_TEST_AZIMUTHS.get(actor, _TRAINING_AZIMUTHS)),
        elevation=chance.uniform(6, 10),
        distance=focal * chance.uniform(3.7, 4.15),
        seed=chance.randrange(2**31),
    )


def _random_bystander(actor: str, chance: random.Random) -> Bystander:
    others = [name for name in ACTORS if name != actor]
    return Bystander(
        chance.choice(others), chance.choice(get_args(Pastime)), chance.choice([-1, 1])
    )
