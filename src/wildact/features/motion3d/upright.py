"""3D motion as it would look from any side, with up and down kept apart.

Round each point, the moving surface is binned by height and time. Its velocity is split into parts
that a turn about the vertical, or a mirror, leaves as they are. Lengths are in pictures at the
point's depth, so they depend neither on the baseline nor on the focal length.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wildact.core.features import LocalFeatures
from wildact.core.jit import compiled
from wildact.core.streams import windows
from wildact.features.motion3d.maps import picture_size
from wildact.features.motion3d.points import Points, PointsByFrame
from wildact.features.motion3d.stereo_maps import picture_unit, working_frames
from wildact.geometry.scene_flow.field import SceneFlow
from wildact.geometry.scene_flow.ground import ground_plane
from wildact.geometry.scene_flow.lattice import transform
from wildact.settings.stages import WorkingSettings
from wildact.video.footage import Footage

# Each channel's radius in pictures, and its reach in seconds before and after the point.
_SCALES = {"limb": (0.1, 0.27), "body": (0.2, 0.27)}
_BANDS, _SPANS = 4, 3
_UP, _DOWN, _FORWARD, _BACK, _ACROSS, _OUTWARD, _INWARD = range(7)
_PARTS = 7
_CLOUD_POINTS = 200
_UNTHINNED = 0.025
_SPEED_WEIGHT = 0.5
# The columns of the samples, after their position.
_U, _V, _W, _TIME, _AREA = range(3, 8)

CHANNELS = dict.fromkeys(_SCALES, _BANDS * _SPANS * _PARTS + 2)


@dataclass(frozen=True, eq=False)
class Cloud:
    """A sample of one frame's moving surface, in the first frame's camera.

    position, velocity: (M, 3), the second per second. area: the share of the picture that each
    sample stands for. pose: (4, 4), from the first frame's camera to this one's.
    """

    field: SceneFlow
    time: float
    pose: NDArray[np.float64]
    position: NDArray[np.float64]
    velocity: NDArray[np.float64]
    area: float


def describe(
    footage: Footage,
    fields: Iterable[SceneFlow],
    points: Iterable[Points],
    working: WorkingSettings,
) -> Iterator[LocalFeatures]:
    lookup = PointsByFrame(points)
    reach = round(max(seconds for _, seconds in _SCALES.values()) * working.fps)
    for window, at in windows(_clouds(fields, working_frames(footage, working)), reach, reach):
        if found := lookup.get(window[at].field.frame):
            frame = np.full(len(found.x), found.frame, np.int32)
            yield LocalFeatures(frame, found.x, found.y, _descriptors(window, at, found))


def _clouds(fields: Iterable[SceneFlow], wanted: set[int]) -> Iterator[Cloud]:
    pose, time = np.eye(4), 0.0
    for field in fields:
        if field.frame in wanted:
            nodes = np.flatnonzero(field.trusted & field.moving)
            stride = max(len(nodes) / _CLOUD_POINTS, 1)
            position, velocity = field.at_nodes(
                nodes[np.arange(0, len(nodes) - 0.5, stride).astype(int)]
            )
            position = transform(np.linalg.inv(pose), position.astype(np.float64))
            velocity = velocity @ pose[:3, :3] / field.seconds
            area = stride * (field.lattice.step / picture_size(field.lattice.viewport)) ** 2
            yield Cloud(field, time, pose, position, velocity, area)
        pose, time = field.camera_motion @ pose, time + field.seconds


def _descriptors(window: Sequence[Cloud], at: int, points: Points) -> NDArray[np.float16]:
    """Each channel: the shares of its bins, the mean speed, and the point's height."""
    here = window[at]
    level = _levelling(ground_plane(here.field))
    position, _ = here.field.sample(points.x, points.y)
    centres, unit = transform(level, position), picture_unit(here.field.lattice, position)
    samples = np.concatenate([_samples(cloud, level @ here.pose, here.time) for cloud in window])
    columns = []
    for radius, seconds in _SCALES.values():
        near = samples[np.abs(samples[:, _TIME]) <= seconds]
        # A wide or long region holds many samples, and needs only some of them.
        near = np.ascontiguousarray(near[:: max(round(radius * seconds / _UNTHINNED), 1)])
        sums, area = _sums(near, centres, unit, radius, seconds)
        total = sums.sum(axis=1)
        shares = sums / np.maximum(total, 1e-30)[:, None]
        speed = total / np.maximum(area, 1e-30)
        columns += [np.sqrt(shares), _SPEED_WEIGHT * np.sqrt(speed), centres[:, 2] / unit]
    return np.column_stack(columns).astype(np.float16)


def _samples(cloud: Cloud, axes: NDArray, now: float) -> NDArray[np.float64]:
    """(M, 8): position and velocity in the given axes, time from now, and area."""
    shared = np.full((len(cloud.position), 2), (cloud.time - now, cloud.area))
    return np.hstack([transform(axes, cloud.position), cloud.velocity @ axes[:3, :3].T, shared])


def _levelling(plane: NDArray) -> NDArray[np.float64]:
    """(4, 4), into axes whose third coordinate is the height above the plane."""
    up = plane[:3]
    right = np.array([1.0, 0, 0]) - up[0] * up
    right /= np.linalg.norm(right)
    return np.array([[*right, 0], [*np.cross(up, right), 0], plane, [0, 0, 0, 1]])


@compiled(fastmath=True, error_model="numpy")
def _sums(
    samples: NDArray, centres: NDArray, unit: NDArray, radius: float, seconds: float
) -> tuple:
    """Each point's bins, and the area of moving surface in its upright cylinder."""
    sums, area = np.zeros((len(centres), _BANDS, _SPANS, _PARTS)), np.zeros(len(centres))
    offsets, weights = np.empty((len(samples), 3)), np.empty(len(samples))
    parts = np.empty(_PARTS)
    for n in range(len(centres)):
        heading = _gather_around(samples, centres[n], radius * unit[n], seconds, offsets, weights)
        for m in range(len(samples)):
            if weights[m] == 0:
                continue
            _split(samples[m], offsets[m], heading, parts)
            band = (offsets[m, 2] + 1) / 2 * (_BANDS - 1)
            span = (samples[m, _TIME] / seconds + 1) / 2 * (_SPANS - 1)
            low, early = min(int(band), _BANDS - 2), min(int(span), _SPANS - 2)
            area[n] += weights[m]
            for i in range(low, low + 2):
                for j in range(early, early + 2):
                    share = weights[m] / unit[n] * max((1 - abs(band - i)) * (1 - abs(span - j)), 0)
                    for k in range(_PARTS):
                        sums[n, i, j, k] += share * parts[k]
    return sums.reshape(len(centres), -1), area


@compiled(fastmath=True, error_model="numpy")
def _gather_around(
    samples: NDArray,
    centre: NDArray,
    radius: float,
    seconds: float,
    offsets: NDArray,
    weights: NDArray,
) -> tuple[float, float]:
    """Fill in each sample's offset, in radii, and weight. Returns their mean level direction."""
    east = north = 0.0
    for m in range(len(samples)):
        for axis in range(3):
            offsets[m, axis] = (samples[m, axis] - centre[axis]) / radius
        x, y, z = offsets[m, 0], offsets[m, 1], offsets[m, 2]
        weights[m] = samples[m, _AREA] * max(1 - x * x - y * y, 0.0) * (abs(z) < 1)
        central = weights[m] * (1 - abs(z)) * (1 - abs(samples[m, _TIME]) / seconds)
        east += central * samples[m, _U]
        north += central * samples[m, _V]
    length = np.sqrt(east * east + north * north) + 1e-30
    return east / length, north / length


@compiled(fastmath=True, error_model="numpy")
def _split(sample: NDArray, offset: NDArray, heading: tuple[float, float], parts: NDArray) -> None:
    u, v, w = sample[_U], sample[_V], sample[_W]
    along = u * heading[0] + v * heading[1]
    # Near the axis, outward has no meaning and fades.
    outward = (u * offset[0] + v * offset[1]) / np.sqrt(offset[0] ** 2 + offset[1] ** 2 + 0.05)
    parts[_UP], parts[_DOWN] = max(w, 0.0), max(-w, 0.0)
    parts[_FORWARD], parts[_BACK] = max(along, 0.0), max(-along, 0.0)
    parts[_ACROSS] = abs(u * heading[1] - v * heading[0])
    parts[_OUTWARD], parts[_INWARD] = max(outward, 0.0), max(-outward, 0.0)
