"""Follows the subjects through some footage, against the background of its whole file."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from wildact.core.clip import Source
from wildact.core.features import Extent
from wildact.core.subjects import Subjects, filled, principal_variances
from wildact.subjects.contrast import Picture, contrast
from wildact.subjects.following import Follower, spread_of
from wildact.subjects.scene import Scene, is_fixed, survey
from wildact.video.footage import Footage
from wildact.video.frames import read_frames
from wildact.video.sampling import at_rate
from wildact.video.survey import pictures_near
from wildact.video.viewport import Viewport, viewport

_SURVEY_PIXELS, _GLIMPSE_PIXELS = 250_000, 5000
_SAMPLES, _LEAST_SAMPLES, _FRAMES_A_SAMPLE = 48, 7, 6
# Bedding and furniture move, so each period of so many frames has a background of its own.
_PERIOD = 36_000
# Subjects are followed in pictures so small that they are this many pixels wide.
_WIDTH, _FPS = 14, 30
_LONGEST_GAP_S = 0.25
_TURN_ROUND_S = 1.0

# The clips and chunks of one file follow each other in a batch.
_last_scene: dict[tuple, Scene | None] = {}


def find_subjects(footage: Footage, file_frames: int, count: int | None) -> Subjects:
    """None are found unless the camera is fixed. `file_frames` is the length of the whole file."""
    scene = _scene(footage, max(file_frames, int(footage.frames[-1]) + 1), count)
    if scene is None:
        return Subjects.unseen([], [], 1, footage.frames)
    pixels = scene.levels.size * min(_WIDTH / scene.width, 1) ** 2
    view = viewport(footage.extent, round(pixels))
    scene = scene.resized(view.width, view.height)
    follow = Follower(scene)
    found = np.full((len(footage.frames), scene.count, 10), np.nan)
    before = None
    for frame in read_frames(footage, view, fps=_FPS, colour=True):
        lit = scene.lighting(frame.left)
        now = frame.time, contrast(lit, scene.background, scene.polarity)
        for subject, body in follow(scene.blobs(now[1])).items():
            stir = _stir(body, before, now) if before else np.nan
            found[frame.index - footage.frames[0], subject] = [*_measure(body), stir]
        before = now
    looked = at_rate(footage.times, _FPS)
    found[looked[-1] :] = found[looked[-1]]
    gap = max(_LONGEST_GAP_S, 1.5 * np.diff(footage.times[looked]).min(initial=1))
    return _as_subjects(filled(found, footage.times, gap).swapaxes(0, 1), footage, view, scene)


def _scene(footage: Footage, file_frames: int, count: int | None) -> Scene | None:
    periods = max(round(file_frames / _PERIOD), 1)
    period = int(footage.frames[len(footage.frames) // 2]) * periods // file_frames
    source: Source = replace(footage.source, start=None, end=None)
    extent: Extent = replace(footage.extent, first_frame=0, last_frame=0)
    if (key := (source, extent, file_frames, period, count)) not in _last_scene:
        samples = int(np.clip(file_frames // _FRAMES_A_SAMPLE, _LEAST_SAMPLES, _SAMPLES))
        shares = (period + np.linspace(0, 1, samples)) / periods
        if periods > 1:
            # A subject may sleep through the period, and have left its place in another.
            shares = np.append(shares, np.linspace(0, 1, _SAMPLES // 3))
        numbers = np.unique(np.rint(shares * (file_frames - 1)).astype(int))
        view = viewport(extent, _SURVEY_PIXELS, enlarge=False)
        pictures = pictures_near(footage, view, numbers)
        step = max(round((view.width * view.height / _GLIMPSE_PIXELS) ** 0.5), 1)
        fixed = is_fixed([picture[::step, ::step].copy() for picture in pictures])
        _last_scene.clear()
        _last_scene[key] = survey(pictures, count, samples < _SAMPLES) if fixed else None
    return _last_scene[key]


def _measure(body: NDArray) -> NDArray:
    """Its box, its centre, and the three terms of its spread."""
    low, high = body.min(axis=0), body.max(axis=0) + 1
    spread = spread_of(body)[[0, 0, 1], [0, 1, 1]]
    return np.concatenate([low, high - low, body.mean(axis=0), spread])


def _stir(body: NDArray, before: tuple[float, Picture], now: tuple[float, Picture]) -> float:
    """The change in its pixels in a second, as a share of how much they stand out."""
    at = tuple(body.astype(int).T[::-1])
    old, new = before[1][at].astype(np.float32), now[1][at].astype(np.float32)
    return float(np.abs(new - old).sum() / max(new.sum(), 1) / (now[0] - before[0]))


def _as_subjects(found: NDArray, footage: Footage, view: Viewport, scene: Scene) -> Subjects:
    found = found[~np.isnan(found[..., 0]).all(axis=1)]
    across, shared, down = np.moveaxis(found[..., 6:9], -1, 0)
    # An ellipse is four deviations long.
    extents = (
        4 * np.sqrt(np.stack(principal_variances(across, shared, down), axis=-1)) * view.scale[0]
    )
    centres = np.stack(view.to_source(found[..., 4], found[..., 5]), axis=-1)
    axes = np.arctan2(2 * shared, across - down) / 2
    headings = [_forwards(*own, footage.times) for own in zip(axes, centres, strict=True)]
    return Subjects(
        [str(number + 1) for number in range(len(found))],
        [],
        # An ellipse of the usual area that is twice as long as wide: steadier than any length.
        float(np.sqrt(8 / np.pi * scene.area) * view.scale[0]),
        footage.frames,
        view.boxes_to_source(found[..., :4]),
        centres.astype(np.float32),
        np.reshape(headings, axes.shape).astype(np.float32),
        extents.astype(np.float32),
        found[..., 9].astype(np.float32),
        np.empty((*axes.shape, 0, 3), np.float32),
    )


def _forwards(axes: NDArray, centres: NDArray, times: NDArray) -> NDArray:
    """An axis has two ends. The front is the one toward which the subject mostly moves."""
    seen = ~np.isnan(axes)
    turning = np.unwrap(axes[seen], period=np.pi)
    steps = np.diff(centres[seen], axis=0, prepend=centres[seen][:1])
    ahead = steps[:, 0] * np.cos(turning) + steps[:, 1] * np.sin(turning)
    frames = _TURN_ROUND_S * len(times) / max(times[-1], 1e-3)
    backward = gaussian_filter1d(ahead, min(frames, len(times)), mode="constant") < 0
    headings = axes.copy()
    headings[seen] = (turning + np.pi * backward + np.pi) % (2 * np.pi) - np.pi
    return headings
