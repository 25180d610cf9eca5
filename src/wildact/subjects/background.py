"""The empty scene, from pictures in which subjects may rest for most or all of the time."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.subjects.contrast import Picture, beyond, contrast, disc, edges, local_median, parts

# Grey levels that are not noise.
VISIBLE = 14
# Shares of the picture's area.
SMALLEST, LARGEST = 1e-4, 0.2
# An outline belongs to the picture in which it is this many times as sharp.
_SHARPER = 1.6
_MOST_WITNESSES = 24
# A subject that never leaves is narrower than this share of the picture's side, and has this share
# of all the movement on or beside it.
_WIDEST_RESTING, _FIDGETING = 0.22, 0.4
_SURROUNDING_CELLS = 31
# It fills this share of a square around it, which the rim of an arena does not.
_COMPACT = 0.22
_VISITOR = 3


def empty_scene(pictures: Sequence[Picture], median: Picture) -> Picture:
    return _without_fidgeters(pictures, _without_ghosts(pictures, median))


def visible_level(contrasts: Sequence[Picture]) -> float:
    """The contrast that divides subjects from their shadows and fringes: half of their own."""
    samples = np.concatenate([each[::2, ::2] for each in contrasts])
    counts = cv2.calcHist([samples], [0], None, [256], [0, 256]).ravel().astype(np.int64)
    levels = np.arange(256)
    # Weighed by their square, so that a little of a subject outweighs much faint flicker.
    totals = np.cumsum(counts * levels**2 * (levels >= VISIBLE))
    return max(0.4 * float(np.searchsorted(totals, totals[-1] / 2)), VISIBLE)


def _without_ghosts(pictures: Sequence[Picture], median: Picture) -> Picture:
    """Where a subject mostly rests, the median has it. Its outline is then sharp in the median,
    and absent from a picture in which it has left.
    """
    background, sharpness = median.copy(), edges(median)
    witnesses = pictures[:: len(pictures) // _MOST_WITNESSES + 1]
    level = visible_level([contrast(picture, median) for picture in witnesses])
    for picture in witnesses:
        own, found = edges(picture), False
        for box, patch in _patches(contrast(picture, background) > level):
            outline = cv2.morphologyEx(patch, cv2.MORPH_GRADIENT, disc(3))
            there, here = (cv2.mean(each[box], outline)[0] for each in (sharpness, own))
            if not cv2.hasNonZero(outline) or there < _SHARPER * here:
                continue
            ghost = cv2.dilate(patch, disc(7))
            if _standing_out(picture[box], patch, ghost) < _standing_out(
                background[box], patch, ghost
            ):
                background[box][ghost > 0], found = picture[box][ghost > 0], True
        sharpness = edges(background) if found else sharpness
    return background


def _standing_out(picture: Picture, patch: Picture, grown: NDArray) -> float:
    return math.dist(cv2.mean(picture, patch), cv2.mean(picture, grown - patch))


def _without_fidgeters(pictures: Sequence[Picture], background: Picture) -> Picture:
    """A subject that never leaves is a spot in the background on which things move."""
    side = _WIDEST_RESTING * np.sqrt(background[..., 0].size)
    changes = [beyond(contrast(each, background), VISIBLE // 2) for each in pictures]
    total = max(sum(cv2.sumElems(each)[0] for each in changes), 1)
    smooth, plain = cv2.medianBlur(background, 5).astype(np.uint8), _surroundings(background, side)
    spots = []
    for polarity in (-1, 1):
        # What is dark on a light spot is a visitor to it, and not the spot itself.
        own = (contrast(each, plain, -polarity) < _VISITOR * VISIBLE for each in pictures)
        movement = np.zeros_like(changes[0])
        for change, counted in zip(changes, own, strict=True):
            cv2.accumulate(change, movement, counted.view(np.uint8))
        movement /= total
        standing = contrast(smooth, plain, polarity)
        moved = max(float(movement.sum()), 1e-9)
        strong = np.sqrt(np.sum(np.square(standing, dtype=np.float32) * movement) / moved)
        mask = (standing > max(0.6 * strong, 2 * VISIBLE)).view(np.uint8)
        solid = cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc(side / 10))
        for box, patch in _patches(solid, side / 6):
            near = cv2.dilate(patch, disc(side / 6)) > 0
            compact = patch.sum() > _COMPACT * max(cv2.boundingRect(patch)[2:]) ** 2
            if compact and movement[box][near].sum() > _FIDGETING:
                spots.append((np.sum(standing[box] * movement[box] * patch), polarity, box, near))
    if not spots:
        return background
    _, polarity, box, near = max(spots, key=lambda spot: spot[0])
    background = background.copy()
    without = (np.minimum if polarity > 0 else np.maximum)(background[box], plain[box])
    background[box][near] = without[near]
    return background


def _surroundings(picture: Picture, side: float) -> Picture:
    """The picture without anything that is narrower than `side`."""
    zoom = _SURROUNDING_CELLS / (2 * side)
    small = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(local_median(small, _SURROUNDING_CELLS), picture.shape[1::-1]))


def _patches(mask: NDArray, margin: float = 4) -> Iterator[tuple[tuple[slice, slice], Picture]]:
    """Each connected part of a subject's size: a box around it, and its mask in that box."""
    reach = int(margin)
    for pixels in parts(mask, math.floor(SMALLEST * mask.size) + 1):
        if len(pixels) < LARGEST * mask.size:
            x, y, width, height = cv2.boundingRect(pixels)
            top, left = max(y - reach, 0), max(x - reach, 0)
            box = np.s_[top : y + height + reach, left : x + width + reach]
            patch, (columns, rows) = np.zeros(mask[box].shape, np.uint8), pixels.T.astype(np.intp)
            patch[rows - top, columns - left] = 1
            yield box, patch
