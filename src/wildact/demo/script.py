"""What the demo set shows. This module is read while planning, so it imports nothing heavy."""

import random
from dataclasses import dataclass
from typing import Literal, get_args

from wildact.dataset.clip import Layout, Split

Action = Literal["jump", "kick", "sit_down", "stand_up", "walk", "wave"]
RigKind = Literal["parallel", "converged", "rough"]
CameraMotion = Literal["static", "pan", "handheld"]

LAYOUT: Layout = "side-by-side"
SHEET = "clips.csv"
BOXES = "boxes.csv"
ACTORS = ("ada", "ben", "cho", "dev", "eva", "fin")
TEST_ACTORS = ACTORS[4:]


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
    for actor in ACTORS:
        split: Split = "test" if actor in TEST_ACTORS else "train"
        for action in get_args(Action):
            name = f"{actor}_{action}"
            shot = _random_shot(action, actor, chance)
            listed.append(Take(name, action, split, actor, f"videos/{name}.mp4", shot))
    return listed


def _random_shot(action: Action, actor: str, chance: random.Random) -> Shot:
    """Nothing but the actor's movement depends on the action."""
    focal = chance.uniform(0.7, 1.1)
    return Shot(
        action=action,
        actor=actor,
        tempo=chance.uniform(0.9, 1.15),
        rig=chance.choice(get_args(RigKind)),
        camera_motion=chance.choice(get_args(CameraMotion)),
        focal=focal,
        baseline=chance.uniform(0.18, 0.3),
        shift=chance.choice([0.0, 0.0, 0.02]),
        azimuth=chance.uniform(-75, 75),
        elevation=chance.uniform(3, 14),
        distance=focal * chance.uniform(4.1, 4.7),
        seed=chance.randrange(2**31),
    )
