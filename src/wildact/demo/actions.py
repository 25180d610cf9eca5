"""Each action as joint angles in degrees, given the seconds since it began."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wildact.demo.script import Action, Pastime


@dataclass(frozen=True)
class Limb:
    """`swing` is forwards, `spread` outwards and `twist` about the limb; `bend` is its middle."""

    swing: float = 0.0
    spread: float = 4.0
    bend: float = 6.0
    twist: float = 0.0


@dataclass(frozen=True)
class Posture:
    """Limbs are left, then right. The left foot stays put unless `travel` moves the hips."""

    arms: tuple[Limb, Limb] = (Limb(spread=9, bend=14), Limb(spread=9, bend=14))
    legs: tuple[Limb, Limb] = (Limb(), Limb())
    lean: float = 0.0
    lift: float = 0.0
    travel: float | None = None


def _ease(share: float) -> float:
    return float(0.5 - 0.5 * np.cos(np.pi * np.clip(share, 0, 1)))


def _seated(share: float) -> Posture:
    effort = float(np.sin(np.pi * share))
    arm = Limb(swing=18 * share + 45 * effort, spread=10, bend=14 + 36 * share)
    leg = Limb(swing=86 * share, spread=5, bend=4 + 86 * share + 10 * effort)
    return Posture((arm, arm), (leg, leg), lean=6 * share + 30 * effort)


def _sit_down(time: float) -> Posture:
    return _seated(_ease(time / 1.3))


def _stand_up(time: float) -> Posture:
    return _seated(1 - _ease(time / 1.3))


def _wave(time: float) -> Posture:
    sway = float(np.sin(2 * np.pi * time / 0.8))
    raised = Limb(spread=112 + 20 * sway, bend=48 + 28 * sway, twist=90)
    return Posture(arms=(Limb(spread=9, bend=14), raised))


def _kick(time: float) -> Posture:
    thigh = float(np.sin(np.pi * time / 1.3) ** 2)
    leg = Limb(swing=88 * thigh, bend=6 + 70 * float(np.sin(2 * np.pi * time / 1.3) ** 2))
    arms = (Limb(40 * thigh, 14, 60), Limb(-35 * thigh, 18, 50))
    return Posture(arms, (Limb(swing=5, bend=10), leg), lean=-16 * thigh)


def _push(time: float) -> Posture:
    out = float(np.sin(np.pi * time / 1.3) ** 2)
    arm = Limb(swing=5 + 85 * out, spread=12, bend=130 - 122 * out)
    return Posture((arm, arm), lean=14 * out)


def _spread(time: float) -> Posture:
    """A push to both sides."""
    out = float(np.sin(np.pi * time / 1.3) ** 2)
    arm = Limb(swing=5, spread=12 + 78 * out, bend=130 - 122 * out)
    return Posture((arm, arm))


def _sway(time: float) -> Posture:
    phase = float(np.sin(2 * np.pi * time / 1.1))
    return Posture((Limb(50 * phase, 20, 40), Limb(-50 * phase, 20, 40)), lean=8 + 8 * phase)


def _jump(time: float) -> Posture:
    """Jumping jacks."""
    phase = 2 * np.pi * time / 1.2
    opened, airborne = float(0.5 - 0.5 * np.cos(phase)), float(np.sin(phase) ** 2)
    arm = Limb(spread=12 + 130 * opened, bend=20, twist=90 * opened)
    leg = Limb(swing=14 * (1 - airborne), spread=3 + 18 * opened, bend=4 + 26 * (1 - airborne))
    return Posture((arm, arm), (leg, leg), lift=0.12 * airborne, travel=0.0)


def _walk(time: float) -> Posture:
    phase = 2 * np.pi * time / 1.2

    def leg(angle: float) -> Limb:
        return Limb(6 + 20 * np.sin(angle), 2, 6 + 48 * max(0, np.cos(angle + 0.4)) ** 2)

    swing = 26 * float(np.sin(phase))
    arms = (Limb(-swing, 8, 26), Limb(swing, 8, 26))
    # The actor slows to walking on the spot rather than leave the picture of a long shot.
    return Posture(arms, (leg(phase), leg(phase + np.pi)), 4, travel=1.3 * np.tanh(time / 1.5))


POSTURES: dict[Action | Pastime, Callable[[float], Posture]] = {
    "jump": _jump,
    "kick": _kick,
    "push": _push,
    "sit_down": _sit_down,
    "spread": _spread,
    "stand_up": _stand_up,
    "sway": _sway,
    "walk": _walk,
    "wave": _wave,
}
