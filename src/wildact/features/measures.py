"""What labs measure of each subject, as local features. Lengths are in body lengths.

`movement` and `keypoints` stay the same when the picture is turned, moved or scaled, and `movement`
when it is mirrored. Each of the others holds one thing that those leave out, for training to weigh.
A measure that cannot be taken, as of a hidden part, is NaN.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from wildact.core.features import Extent, LocalFeatures
from wildact.core.subjects import Subjects
from wildact.poses.body import as_complex, spread_parts
from wildact.settings.stages import WorkingSettings
from wildact.subjects.kinematics import Kinematics
from wildact.video.footage import Footage
from wildact.video.sampling import at_rate

_QUICK_S, _SLOW_S = 0.02, 0.3
# Distances are taken between all pairs of at most so many parts.
_PAIRED_PARTS = 7
# A neighbour that is farther than this counts as this far.
_FAR = 6.0
# Speeds count in proportion up to this many body lengths a second, and beyond by their logarithm.
_CREEPING = 0.1


def describe(
    footage: Footage, subjects: Subjects, working: WorkingSettings, variant: str
) -> tuple[dict[str, int], list[LocalFeatures]]:
    """The channel, whose name says which skeleton it is of, and the features."""
    # With one that is never seen, there is a width to give.
    if not subjects.names:
        subjects = Subjects.unseen([""], subjects.parts, 1, subjects.frames)
    measures = _VARIANTS[variant](Kinematics(subjects, footage.times), footage.extent)
    vectors = np.dstack(list(measures))
    owners, places = looked_at(subjects, footage, working)
    name = ", ".join(subjects.parts) if variant == "keypoints" else variant
    vectors = vectors[owners, places].astype(np.float16)
    return {name: vectors.shape[1]}, [at_subjects(subjects, owners, places, vectors)]


def looked_at(subjects: Subjects, footage: Footage, working: WorkingSettings) -> NDArray:
    """(2, N): the subject and the frame's place, for all that are seen at the working rate."""
    places = at_rate(footage.times, working.fps)
    rows, owners = np.nonzero(subjects.seen[:, places].T)
    return np.stack([owners, places[rows]])


def at_subjects(
    subjects: Subjects, owners: NDArray, places: NDArray, vectors: NDArray
) -> LocalFeatures:
    x, y = np.array(subjects.centres[owners, places].T, order="C")
    return LocalFeatures(subjects.frames[places], x, y, vectors, owners.astype(np.int16))


def _movement(motion: Kinematics, _: Extent) -> Iterator[NDArray]:
    subjects, velocity = motion.subjects, motion.velocity
    speed, extents = np.abs(velocity), subjects.extents / subjects.size
    slow_speed = np.abs(motion.rate(motion.steps, _SLOW_S))
    yield from map(_gentle, (speed, slow_speed, motion.own_velocity.real))
    yield from map(_gentle, (np.abs(motion.own_velocity.imag), np.abs(motion.turning) / 2))
    yield from map(_gentle, (np.abs(motion.change(velocity)) / 10, motion.change(speed) / 10))
    yield _gentle(motion.smooth(subjects.stirs))
    yield from (extents, np.sqrt(extents.prod(axis=2)))
    yield from map(_gentle, (motion.change(extents, _SLOW_S), np.abs(motion.change(extents))))
    yield from _company(motion)


def _company(motion: Kinematics) -> Iterator[NDArray]:
    offset = motion.of_nearest(motion.places) - motion.places
    toward, distance = np.exp(1j * np.angle(offset)), np.minimum(np.abs(offset), _FAR)
    theirs = motion.of_nearest(motion.facing)
    near = 1 / (1 + distance**2)
    yield from (np.log(distance + 0.1), near)
    yield _gentle((motion.velocity * np.conj(toward)).real)
    yield _gentle((motion.of_nearest(motion.velocity) * np.conj(-toward)).real)
    yield _gentle(np.abs(motion.of_nearest(motion.velocity) - motion.velocity))
    for first, second in ((motion.facing, toward), (theirs, -toward), (motion.facing, theirs)):
        cosine = (first * np.conj(second)).real
        yield from (near * cosine, near * (2 * cosine**2 - 1))


def _turning(motion: Kinematics, _: Extent) -> Iterator[NDArray]:
    velocity = motion.velocity
    veer = (motion.change(velocity) * np.conj(velocity)).imag / (np.abs(velocity) + _CREEPING)
    yield from map(_gentle, (motion.turning / 2, motion.own_velocity.imag, veer / 10))


def _bearing(motion: Kinematics, _: Extent) -> Iterator[NDArray]:
    velocity = motion.velocity
    for part in (np.real, np.imag):
        yield from (part(motion.facing), part(motion.facing**2))
        yield from (_gentle(part(velocity)), _gentle(np.abs(part(velocity))))
    yield motion.subjects.boxes[..., 2:] / motion.subjects.size


def _place(motion: Kinematics, extent: Extent) -> Iterator[NDArray]:
    sides = np.array([extent.width, extent.height])
    places = 2 * (motion.subjects.centres - [extent.x, extent.y]) / sides - 1
    # Turns a direction so that outward is real.
    outward = np.exp(-1j * np.angle(as_complex(places * sides)))
    yield from (places, np.abs(places).max(axis=2), np.linalg.norm(places, axis=2))
    yield from (((motion.facing * outward) ** 2).real, _gentle((motion.velocity * outward).real))


def _keypoints(motion: Kinematics, _: Extent) -> Iterator[NDArray]:
    subjects = motion.subjects
    points = as_complex(subjects.keypoints) / subjects.size
    upright = (points - motion.places[..., None]) * np.conj(motion.facing)[..., None]
    yield from (upright.real, np.abs(upright.imag), subjects.keypoints[..., 2])
    yield _gentle(np.abs(motion.change(points, _QUICK_S)))
    some = points[..., spread_parts(subjects.parts, _PAIRED_PARTS)]
    first, second = np.triu_indices(some.shape[2], 1)
    yield np.abs(some[..., first] - some[..., second])
    across = np.abs(some[..., None] - motion.of_nearest(some)[:, :, None])
    yield np.log(np.minimum(across, _FAR) + 0.1).reshape(*some.shape[:2], -1)


def _gentle(speeds: NDArray) -> NDArray:
    return np.arcsinh(speeds / _CREEPING) / 2


_VARIANTS: dict[str, Callable[[Kinematics, Extent], Iterator[NDArray]]] = {
    "movement": _movement,
    "turning": _turning,
    "bearing": _bearing,
    "place": _place,
    "keypoints": _keypoints,
}
