"""The checking pass: decodes a clip once, and either describes it or rejects it.

A long clip is looked at in stretches, which `conclude` puts together.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Self

import av
import numpy as np
from numpy.typing import NDArray

from wildact.core.clip import Source
from wildact.core.errors import ClipRejected
from wildact.core.features import Extent
from wildact.settings.stages import WorkingSettings
from wildact.storage.state import State
from wildact.video.appearance import Appearance
from wildact.video.faults import blaming
from wildact.video.footage import Footage
from wildact.video.layouts import Views, find_views
from wildact.video.limits import check_length
from wildact.video.pictures import Renderer
from wildact.video.sampling import nearest
from wildact.video.scanning import Scan, join_scans, scan
from wildact.video.shelves import reduced_size, shelf_of
from wildact.video.views import Track, View, by_track

# Two cameras never stop together. Beyond both of these, the files are not of the same take.
_LENGTH_SLACK_FRAMES, _LENGTH_SLACK_SHARE = 3.5, 0.05
_LONGEST_GAP_S = 60
# A `crop` may be rounded up, and pass the edge by this share of itself.
_CROP_SLACK = 0.05


@dataclass(frozen=True)
class Sighting:
    """One pass over a stretch of a clip: a scan of each track, and the picture inside its bars.

    `content` is its left, top, right and bottom, and None where the picture is blank.
    """

    scans: list[Scan]
    content: tuple[int, int, int, int] | None

    def state(self) -> State:
        return asdict(self)

    @classmethod
    def from_state(cls, state: State) -> Self:
        scans = [Scan(**s | {"track": Track.from_json(s["track"])}) for s in state["scans"]]
        return cls(scans, state["content"])


def inspect(source: Source, working: WorkingSettings) -> Footage:
    """Raises `ClipRejected`, with the file's name and the cause."""
    views = find_views(source)
    return conclude(source, views, [look(source, views, working)])


def look(source: Source, views: Views, working: WorkingSettings, keep: bool = True) -> Sighting:
    """With `keep`, the frames stay at hand for what this process reads next."""
    scans, appearances = [], []
    for path, shown in by_track(source, views.left, views.right):
        sampler = _Sampler(shown, views)
        with blaming(path):
            track, size = shown[0].track, reduced_size(shown[0], views.width, views.height)
            if shelf := shelf_of(path, track, size) if keep else None:
                shelf.clear()
            scans.append(scan(path, track, source, working.fps, sampler, shelf))
        appearances += sampler.appearances
    if appearances[0].blank:
        return Sighting(scans, None)
    return Sighting(scans, _around([each.content() for each in appearances if each.count]))


def conclude(source: Source, views: Views, sightings: Sequence[Sighting]) -> Footage:
    """The clip whose stretches these are, in order."""
    scans = []
    for number, (path, _) in enumerate(by_track(source, views.left, views.right)):
        with blaming(path):
            scans.append(join_scans([sighting.scans[number] for sighting in sightings], source.end))
    with blaming(source.video):
        frames, times, right_frames = _timeline(scans[0], scans[-1], source.fps)
    contents = [sighting.content for sighting in sightings if sighting.content]
    left, top, right, bottom = _around(contents or [(0, 0, views.width, views.height)])
    if source.crop:
        with blaming(source.video):
            left, top, right, bottom = _cropped(source.crop, views)
    return Footage(
        source=source,
        width=views.width,
        height=views.height,
        frames=frames,
        times=times,
        shown=scans[0].times[: len(frames)],
        damaged_frames=sum(found.damaged for found in scans),
        blank=not contents,
        extent=Extent(left, top, right - left, bottom - top, int(frames[0]), int(frames[-1])),
        left=replace(views.left, track=scans[0].track),
        right=views.right and replace(views.right, track=scans[-1].track),
        right_frames=right_frames,
    )


class _Sampler:
    """Looks at every frame until one shows something, and then ever more rarely."""

    def __init__(self, shown: Sequence[View], views: Views) -> None:
        self.appearances = [Appearance(views.width, views.height) for _ in shown]
        self._render = Renderer(shown, (views.width, views.height))
        self._seen = self._due = 0

    def __call__(self, frame: av.VideoFrame) -> None:
        if self._seen >= self._due or self.appearances[0].blank:
            for appearance, picture in zip(self.appearances, self._render(frame), strict=True):
                appearance.add(picture)
            self._due = self._seen + 4 + self._seen // 16
        self._seen += 1


def _around(contents: Sequence[tuple[int, int, int, int]]) -> tuple[int, int, int, int]:
    """One crop for both views and all stretches, which loses none of any."""
    lefts, tops, rights, bottoms = zip(*contents, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _cropped(crop: tuple[int, int, int, int], views: Views) -> tuple[int, int, int, int]:
    x, y, width, height = crop
    right, bottom = min(x + width, views.width), min(y + height, views.height)
    if x + width - right > _CROP_SLACK * width or y + height - bottom > _CROP_SLACK * height:
        raise ClipRejected(
            f"is {views.width}x{views.height}, and its `crop` reaches to {x + width}, "
            f"{y + height}: give x, y, width and height, and not two corners"
        )
    return x, y, right, bottom


def _without_pauses(shown: NDArray) -> NDArray:
    """Seconds from the first frame, in which a recorder's pause is one ordinary step."""
    steps = np.diff(shown)
    usual = np.median(steps) if len(steps) else 0
    skipped = np.where(steps > _LONGEST_GAP_S + usual, steps - usual, 0)
    return shown - shown[0] - np.append(0, np.cumsum(skipped))


def _timeline(left: Scan, right: Scan, fps: float | None) -> tuple[NDArray, NDArray, NDArray]:
    """The left frames that have a partner, their true times, and the partners."""
    times, right_times = (
        np.arange(len(found.times)) / fps if fps else _without_pauses(found.times)
        for found in (left, right)
    )
    check_length(times[-1])
    # Equal counts pair one to one, even if a header has the wrong rate.
    if len(times) == len(right_times):
        return left.frames, times, right.frames
    shorter, longer = sorted((times[-1], right_times[-1]))
    step = max(each[-1] / max(len(each) - 1, 1) for each in (times, right_times))
    if shorter == 0 or longer - shorter > max(
        _LENGTH_SLACK_FRAMES * step, _LENGTH_SLACK_SHARE * longer
    ):
        raise ClipRejected(
            f"has two views of different length: {len(times)} frames in {times[-1]:.2f} s on the "
            f"left, {len(right_times)} in {right_times[-1]:.2f} s on the right. If they start "
            "together, set `end`"
        )
    kept = times <= right_times[-1] + step / 4
    return left.frames[kept], times[kept], right.frames[nearest(right_times, times[kept])]
