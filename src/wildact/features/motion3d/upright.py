"""3D motion as it would look from any side, with up and down kept apart.

Round each point, the moving surface is binned by height and time. Its velocity is split into parts
that a turn about the vertical, or a mirror, leaves as they are. Lengths are in pictures at the
point's depth, so they depend neither on the baseline nor on the focal length.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from wildact.features.interest_points.points import Points, PointsByFrame
from wildact.features.local import LocalFeatures
from wildact.features.motion3d.maps import picture_size
from wildact.features.motion3d.stereo_maps import working_frames
from wildact.geometry.scene_flow.field import SceneFlow
from wildact.geometry.scene_flow.ground import ground_plane
from wildact.geometry.scene_flow.lattice import transform
from wildact.settings.working import WorkingSettings
from wildact.streams import windows
from wildact.video.footage import Footage

# Each channel's radius in pictures, and its reach in seconds before and after the point.
_SCALES = {"limb": (0.1, 0.27), "body": (0.4, 0.13), "phrase": (0.25, 0.53)}
_BANDS, _SPANS = 4, 3
_UP, _DOWN, _FORWARD, _BACK, _ACROSS, _OUTWARD, _INWARD = range(7)
_PARTS = 7
_CLOUD_POINTS = 200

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
    here = window[at]
    centres, _ = here.field.sample(points.x, points.y)
    unit = np.abs(centres[:, 2]) * picture_size(here.field.lattice.viewport)
    unit /= here.field.lattice.rectification.fx
    level = _levelling(ground_plane(here.field))
    centres = transform(level, centres)
    to_level = level @ here.pose
    samples = np.concatenate(
        [
            np.column_stack(
                [
                    transform(to_level, cloud.position),
                    cloud.velocity @ to_level[:3, :3].T,
                    np.full((len(cloud.position), 2), (cloud.time - here.time, cloud.area)),
                ]
            )
            for cloud in window
        ]
    )
    channels = []
    for radius, seconds in _SCALES.values():
        near = samples[np.abs(samples[:, 6]) <= seconds]
        sums, mass = _sums(near, centres, unit, radius, seconds)
        total = np.maximum(sums.sum(axis=1), 1e-30)
        channels += [
            np.sqrt(sums / total[:, None]),
            0.5 * np.sqrt(total / np.maximum(mass, 1e-30)),
            centres[:, 2] / unit,
        ]
    return np.column_stack(channels).astype(np.float16)


def _levelling(plane: NDArray) -> NDArray[np.float64]:
    """(4, 4), into axes whose third coordinate is the height above the plane."""
    up = plane[:3]
    right = np.array([1.0, 0, 0]) - up[0] * up
    right /= np.linalg.norm(right)
    return np.array([[*right, 0], [*np.cross(up, right), 0], plane, [0, 0, 0, 1]])


@njit(cache=True, fastmath=True, error_model="numpy")
def _sums(
    samples: NDArray, centres: NDArray, unit: NDArray, radius: float, seconds: float
) -> tuple:
    """`samples` is (M, 8): position, velocity, time and area."""
    sums, mass = np.zeros((len(centres), _BANDS, _SPANS, _PARTS)), np.zeros(len(centres))
    weights, parts = np.empty(len(samples)), np.empty(_PARTS)
    for n in range(len(centres)):
        scale = 1 / (radius * unit[n])
        hx = hy = 0.0
        for m in range(len(samples)):
            x, y = (samples[m, 0] - centres[n, 0]) * scale, (samples[m, 1] - centres[n, 1]) * scale
            z = (samples[m, 2] - centres[n, 2]) * scale
            weights[m] = samples[m, 7] * max(1 - x * x - y * y, 0.0) * (abs(z) < 1)
            w = weights[m] * (1 - abs(z)) * (1 - abs(samples[m, 6]) / seconds)
            hx += w * samples[m, 3]
            hy += w * samples[m, 4]
        length = np.sqrt(hx * hx + hy * hy) + 1e-30
        hx, hy = hx / length, hy / length
        for m in range(len(samples)):
            if weights[m] == 0:
                continue
            x, y = (samples[m, 0] - centres[n, 0]) * scale, (samples[m, 1] - centres[n, 1]) * scale
            u, v, w = samples[m, 3], samples[m, 4], samples[m, 5]
            along, outward = u * hx + v * hy, (u * x + v * y) / np.sqrt(x * x + y * y + 0.05)
            parts[_UP], parts[_DOWN] = max(w, 0.0), max(-w, 0.0)
            parts[_FORWARD], parts[_BACK] = max(along, 0.0), max(-along, 0.0)
            parts[_ACROSS] = abs(u * hy - v * hx)
            parts[_OUTWARD], parts[_INWARD] = max(outward, 0.0), max(-outward, 0.0)
            a = ((samples[m, 2] - centres[n, 2]) * scale + 1) / 2 * (_BANDS - 1)
            b = (samples[m, 6] / seconds + 1) / 2 * (_SPANS - 1)
            i, j = min(int(a), _BANDS - 2), min(int(b), _SPANS - 2)
            mass[n] += weights[m]
            for di in range(2):
                for dj in range(2):
                    share = weights[m] / unit[n] * (1 - abs(a - i - di)) * (1 - abs(b - j - dj))
                    for k in range(_PARTS):
                        sums[n, i + di, j + dj, k] += share * parts[k]
    return sums.reshape(len(centres), -1), mass
