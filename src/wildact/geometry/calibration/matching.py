"""Find the same points in two pictures."""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.geometry.calibration.patches import RADIUS
from wildact.video.frames import Frame

_SIFT_POINTS, _ENOUGH_MATCHES = 1500, 60
_RATIO = 0.8
_MIN_FOR_ALIGNMENT = 6
_CORNER_QUALITY = 0.005
# A patch with less spread than this, in grey levels, is taken for noise.
_MIN_CONTRAST = 2.0
_FLOW_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.05)


def sift_matches(frame: Frame, quick: bool) -> NDArray[np.float32]:
    """(N, 2, 2) as match, view, xy. If `quick`, from halved pictures where those give enough."""
    assert frame.right is not None
    if quick:
        found = _matches(cv2.pyrDown(frame.left), cv2.pyrDown(frame.right))
        if len(found) >= _ENOUGH_MATCHES:
            return found * np.float32(2)
    return _matches(frame.left, frame.right)


def _matches(*pictures: NDArray) -> NDArray[np.float32]:
    """Mutual nearest neighbours that pass Lowe's ratio test: Hadfield 2014, equations 1 and 2."""
    sift = cv2.SIFT.create(_SIFT_POINTS, enable_precise_upscale=True)
    (left_points, first), (right_points, second) = (
        sift.detectAndCompute(picture, None) for picture in pictures
    )
    if min(len(left_points), len(right_points)) < 2:
        return np.empty((0, 2, 2), np.float32)
    squared = np.vecdot(first, first)[:, None] + np.vecdot(second, second) - 2 * first @ second.T
    rows, nearest = np.arange(len(first)), squared.argmin(axis=1)
    mutual = squared.argmin(axis=0)[nearest] == rows
    best = squared[rows, nearest]
    squared[rows, nearest] = np.inf
    kept = mutual & (best < _RATIO**2 * squared.min(axis=1))
    at_left, at_right = (
        np.asarray(cv2.KeyPoint.convert(points)) for points in (left_points, right_points)
    )
    return np.stack([at_left[kept], at_right[nearest[kept]]], axis=1)


def distinct(matches: NDArray) -> NDArray[np.intp]:
    """The rows of (N, 2, 2) matches without the repeats that a still background gives."""
    cells = np.rint(matches.reshape(-1, 4) / 2).astype(int)
    return np.sort(np.unique(cells, axis=0, return_index=True)[1])


def rough_alignment(matches: NDArray, width: int) -> NDArray[np.float64]:
    """(2, 3): the affine map that takes most of the left view near its place in the right."""
    if len(matches) < _MIN_FOR_ALIGNMENT:
        return np.eye(2, 3)
    left, right = np.ascontiguousarray(matches.swapaxes(0, 1))
    affine, _ = cv2.estimateAffine2D(left, right, ransacReprojThreshold=0.02 * width)
    if affine is None or not np.abs(affine[:, :2] - np.eye(2)).max() < 0.6:
        return np.eye(2, 3)
    return np.asarray(affine, np.float64)


def corners(picture: NDArray[np.uint8], count: int) -> NDArray[np.float32]:
    """(N, 2): up to `count` corners, spread out so that the background outnumbers the actor."""
    grey, window = picture.astype(np.float32), (2 * RADIUS + 1,) * 2
    variance = cv2.blur(grey * grey, window) - cv2.blur(grey, window) ** 2
    allowed = np.zeros_like(picture)
    inner = (slice(RADIUS + 2, -RADIUS - 2),) * 2
    allowed[inner] = variance[inner] > _MIN_CONTRAST**2
    spacing = max(0.6 * np.sqrt(picture.size / count), 5)
    points = cv2.goodFeaturesToTrack(
        picture, count, _CORNER_QUALITY, spacing, mask=allowed, blockSize=7
    )
    return (
        np.empty((0, 2), np.float32)
        if points is None
        else np.asarray(points, np.float32).reshape(-1, 2)
    )


def follow(first: NDArray, second: NDArray, points: NDArray, guess: NDArray) -> NDArray:
    """(N, 2): roughly where `points` of the first picture are in the second (Lucas-Kanade)."""
    moved, _, _ = cv2.calcOpticalFlowPyrLK(
        first,
        second,
        np.ascontiguousarray(points, np.float32),
        np.array(guess, np.float32),
        winSize=(16, 16),
        maxLevel=3,
        criteria=_FLOW_STOP,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return moved
