"""The columns of Hadfield's Table 1. They differ in these four choices and in nothing else."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wildact.core.features import Extent, LocalFeatures
from wildact.core.streams import windows
from wildact.features.motion3d.axes import camera_axes, principal_axes, strongest_axes
from wildact.features.motion3d.histograms import Angles, histograms, mirrored, strongest_first
from wildact.features.motion3d.maps import MotionMap, picture_size
from wildact.features.motion3d.points import Points, PointsByFrame
from wildact.features.motion3d.regions import RegionVectors, gather
from wildact.settings.stages import Motion3dSettings
from wildact.video.viewport import Viewport


@dataclass(frozen=True)
class Variant:
    axes: Callable[[RegionVectors], NDArray] = camera_axes
    cycled: bool = False
    normalised: bool = True
    flat: bool = False


VARIANTS = {
    "hof": Variant(flat=True),
    "motion3d_uncalibrated": Variant(),
    "motion3d_unnormalised": Variant(normalised=False),
    "motion3d": Variant(),
    "motion3d_roll": Variant(cycled=True),
    "motion3d_pitch": Variant(strongest_axes, cycled=True),
    "motion3d_pca": Variant(principal_axes),
}


def describe_maps(
    maps: Iterable[MotionMap],
    points: Iterable[Points],
    variant: Variant,
    grid: Viewport,
    fps: float,
    settings: Motion3dSettings,
) -> Iterator[LocalFeatures]:
    """One descriptor for each point whose region holds any motion."""
    lookup = PointsByFrame(points)
    reach = round(max(settings.seconds * fps - 1, 0) / 2)
    side = settings.size * picture_size(grid)
    for window, at in windows(maps, reach, reach):
        if found := lookup.get(window[at].frame):
            regions = gather(window, *found.cells(grid), side, settings.min_speed)
            frame = np.full(len(found.x), found.frame, np.int32)
            vector = descriptors(regions, variant, settings.angles)
            yield LocalFeatures(frame, found.x, found.y, vector).take(np.diff(regions.starts) > 0)


def descriptors(regions: RegionVectors, variant: Variant, angles: Angles) -> NDArray[np.float32]:
    """(N, 144), or (N, 36) for flat motion, which has no ψ.

    Values are square roots, so that one fast limb does not drown the rest of its region.
    """
    histogram = histograms(regions, variant.axes(regions), angles)
    if variant.cycled:
        histogram = strongest_first(histogram)
    vector = (histogram.sum(axis=3) if variant.flat else histogram).reshape(len(histogram), -1)
    if not variant.normalised:
        return np.sqrt(vector * regions.unit[:, None])
    return np.sqrt(vector / np.maximum(vector.sum(axis=1, keepdims=True), 1e-30))


def mirror(features: LocalFeatures, extent: Extent) -> LocalFeatures:
    """The features of the left-right flipped clip, for any variant."""
    return features.mirrored(extent, mirrored(features.vector))
