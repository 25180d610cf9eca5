"""A fixed camera's scene: its background, and what its subjects look like against that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.clip import MAX_SUBJECTS
from wildact.subjects.background import LARGEST, SMALLEST, VISIBLE, empty_scene, visible_level
from wildact.subjects.contrast import (
    Lighting,
    Picture,
    beyond,
    contrast,
    disc,
    edges,
    grey,
    median_picture,
    parts,
)

# If more of the picture than this changes, the camera moves or the subject fills the view.
_MOST_CHANGED = 0.25
# Subjects count as dark, or light, if this share of their contrast is so.
_ONE_SIDED = 0.85
# In a subject's width: thinner parts, such as tails, are cut off, and narrower gaps are closed.
_THIN, _GAP = 0.25, 0.2
# A blob under this share of a subject's area is a speck, and from this share it may be a subject.
_SPECK, SUBJECT = 0.04, 0.25
# Several subjects are clear of each other in at least this share of the pictures.
_OFTEN, _FAINTER = 0.12, 3
_OWN_OUTLINE = 2.4
_DARKER_LEVELS = 0.6, 1.2


@dataclass(frozen=True)
class Scene:
    """A pixel is a subject's if its contrast exceeds `levels`. `area` and `width` are a usual
    subject's, in pixels, and `count` is how many are seen at once.
    """

    background: Picture
    levels: Picture
    polarity: int
    area: float
    width: float
    count: int

    @cached_property
    def lighting(self) -> Lighting:
        return Lighting(self.background)

    def resized(self, width: int, height: int) -> Self:
        zoom = width / self.levels.shape[1]
        background, levels = (
            np.asarray(cv2.resize(each, (width, height), interpolation=cv2.INTER_AREA))
            for each in (self.background, self.levels)
        )
        sizes = {"area": self.area * zoom**2, "width": self.width * zoom}
        return replace(self, background=background, levels=levels, **sizes)  # type: ignore[arg-type]

    def blobs(self, contrasts: Picture) -> list[NDArray[np.float32]]:
        """The (N, 2) pixels of each, the largest first, from one picture's contrasts."""
        mask: NDArray = (contrasts > self.levels).view(np.uint8)
        if cv2.countNonZero(mask) > 2 * _MOST_CHANGED * mask.size:
            return []
        mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc(_THIN * self.width / 2))
        mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, disc(_GAP * self.width))
        mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc(_THIN * self.width))
        return sorted(parts(mask, _SPECK * self.area), key=len, reverse=True)[: 2 * MAX_SUBJECTS]


def is_fixed(pictures: Sequence[Picture]) -> bool:
    """Whether most of the picture stays as it is. Small pictures will do."""
    median = median_picture(pictures)
    changed = [
        np.mean(contrast(each, median) > VISIBLE) for each in map(Lighting(median), pictures)
    ]
    return bool(np.quantile(changed, 0.6) < _MOST_CHANGED)


def survey(pictures: Sequence[Picture], count: int | None, brief: bool) -> Scene | None:
    """None if nothing lives in these RGB pictures. `count` is how many subjects, if known.

    In a `brief` file, a person may never clear their place, and then falls into pieces.
    """
    pictures = list(map(Lighting(median_picture(pictures)), pictures))
    background = empty_scene(pictures, median_picture(pictures))
    energies = [
        sum(cv2.sumElems(beyond(contrast(each, background, side), VISIBLE))[0] for each in pictures)
        for side in (-1, 1)
    ]
    polarity = int(np.sign(energies[1] - energies[0])) * (
        max(energies) > _ONE_SIDED * sum(energies)
    )
    contrasts = [contrast(picture, background, polarity) for picture in pictures]
    levels = _levels(background, contrasts, polarity)
    scene = Scene(background, levels, polarity, SMALLEST * levels.size / _SPECK, 0, 0)
    # The first pass knows no width, and so keeps tails and fragments.
    for _ in range(2):
        seen = list(map(scene.blobs, contrasts))
        if not any(seen):
            return None
        usual = _usual([blob for blobs in seen for blob in blobs[: count or MAX_SUBJECTS]])
        scene = replace(scene, area=len(usual), width=_width(usual))
    large = [[b for b in blobs if len(b) >= 2 * SUBJECT * scene.area] for blobs in seen]
    if not count:
        count = _count(pictures, large, scene)
        if count > 1 and brief and _outline_gain(pictures, large, background) < _OWN_OUTLINE:
            return None
    if count == 1:
        whole = np.median([sum(map(len, blobs)) for blobs in large if blobs] or [round(scene.area)])
        scene = replace(scene, area=float(whole))
    return replace(scene, count=count) if scene.area < LARGEST * levels.size else None


def _levels(background: Picture, contrasts: Sequence[Picture], polarity: int) -> Picture:
    """A dark subject stands out less where the background is dark too."""
    level = visible_level(contrasts)
    if polarity > 0:
        return np.full_like(contrasts[0], round(level))
    light = cv2.blur(grey(background), (9, 9)).astype(np.float32) + VISIBLE
    visits = np.sum([each > level for each in contrasts], axis=0) + 1e-6
    shares = (light / np.average(light, weights=visits)).clip(*_DARKER_LEVELS)
    return np.maximum(level * shares, VISIBLE).astype(np.uint8)


def _count(pictures: Sequence[Picture], seen: Sequence[Sequence[NDArray]], scene: Scene) -> int:
    """Blobs that are always joined by something fainter are parts of one subject."""
    counts = []
    for picture, blobs in zip(pictures, seen, strict=True):
        faint = cv2.medianBlur(contrast(picture, scene.background), 3) > scene.levels // _FAINTER
        labels = cv2.connectedComponents(faint.view(np.uint8))[1]
        counts.append(len({labels[tuple(blob.astype(int).T[::-1])].max() for blob in blobs}))
    if np.mean(np.array(counts) > 1) < _OFTEN:
        return 1
    usual = np.quantile(list(map(len, seen)), 1 - _OFTEN, method="higher")
    return int(np.clip(usual, 1, MAX_SUBJECTS))


def _outline_gain(
    pictures: Sequence[Picture], seen: Sequence[Sequence[NDArray]], background: Picture
) -> float:
    """How many times as sharp the blobs' outlines are in the pictures as in the background."""
    there, here, before = edges(background), 1.0, 1.0
    for picture, blobs in zip(pictures, seen, strict=True):
        mask = np.zeros_like(there)
        for blob in blobs:
            mask[tuple(blob.astype(int).T[::-1])] = 1
        outline = cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, disc(5)) > 0
        here, before = here + edges(picture)[outline].sum(), before + there[outline].sum()
    return here / before


def _usual(blobs: list[NDArray]) -> NDArray:
    """Most pixels lie in subjects, and not in specks. The largest blobs may be several."""
    blobs = sorted(blobs, key=len)
    totals = np.cumsum(list(map(len, blobs)))
    return blobs[np.searchsorted(totals, 0.35 * totals[-1])]


def _width(blob: NDArray) -> float:
    """Of the largest disc inside it."""
    places = (blob - blob.min(axis=0) + 1).astype(int)
    mask = np.zeros(places.max(axis=0) + 2, np.uint8)
    mask[tuple(places.T)] = 1
    return 2 * float(cv2.distanceTransform(mask, cv2.DIST_L2, 3).max())
