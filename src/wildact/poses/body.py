"""Where a body is and which way it points, for any skeleton. Points are complex numbers here."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_ENDS = {
    2: "nose|snout|beak",
    -1: "tail|hip|hind|rear|abdomen|knee|ankle|foot",
    1: "head|ear|eye|neck|mouth|top|shoulder",
}
_SAMPLED_POSES = 5000
_TEMPLATE_ROUNDS = 8
# A body of one point is taken to be this share of the ground that it covers.
_POINT_SHARE = 0.1


def as_complex(points: NDArray) -> NDArray[np.complex64]:
    return points[..., 0] + np.complex64(1j) * points[..., 1]


def mean_of_known(values: NDArray, axis: int) -> NDArray:
    """NaN, and no warning, where none is known."""
    counts = np.sum(~np.isnan(values), axis=axis).astype(np.float32)
    return np.nansum(values, axis=axis) / np.where(counts, counts, np.float32("nan"))


def centres_of(points: NDArray) -> NDArray:
    return mean_of_known(points, -2)


def usual_length(points: NDArray) -> float:
    """The median distance between the two farthest parts of the (S, T, K, 2) poses."""
    poses = _fullest(points)
    spans = np.nanmax(np.abs(poses[:, None] - poses[:, :, None]), axis=(1, 2))
    ground = np.hypot(*np.ptp(points[~np.isnan(points[..., 0])], axis=0))
    return float(np.median(spans)) or _POINT_SHARE * float(ground) or 1.0


def template(points: NDArray, parts: Sequence[str]) -> NDArray[np.complex64]:
    """(K,): the poses' mean shape, about 0, with its long axis real and its front positive."""
    poses = _fullest(points)
    shape = np.nan_to_num(poses[0] - np.nanmean(poses[0]))
    for _ in range(_TEMPLATE_ROUNDS):
        centres, headings = placed(poses, shape)
        upright = (poses - centres[:, None]) * np.exp(-1j * headings)[:, None]
        with np.errstate(invalid="ignore"):
            shape = np.nan_to_num(mean_of_known(upright, 0))
    shape -= shape.mean()
    shape *= np.exp(-0.5j * np.angle(np.sum(shape**2)))
    # Only the names are the same in every file, so they decide which end is the front.
    return (shape * (-1 if shape.real @ _forwardness(parts) < 0 else 1)).astype(np.complex64)


def spread_parts(parts: Sequence[str], most: int) -> NDArray[np.intp]:
    """The places of some parts, from the front to the back."""
    order = np.argsort(-_forwardness(parts), kind="stable")
    return order[np.linspace(0, len(parts) - 1, min(most, len(parts))).round().astype(int)]


def _forwardness(parts: Sequence[str]) -> NDArray:
    ranks = [next((n for n, words in _ENDS.items() if re.search(words, p, re.I)), 0) for p in parts]
    return np.array(ranks) if len(set(ranks)) > 1 else -np.arange(len(parts))


def placed(poses: NDArray, shape: NDArray) -> tuple[NDArray, NDArray]:
    """The centres and headings at which the shape best fits the known parts of (..., K) poses."""
    own = np.where(np.isnan(poses), np.nan, shape)
    with np.errstate(invalid="ignore"):
        middle, own_middle = mean_of_known(poses, -1), mean_of_known(own, -1)
    turns = (poses - middle[..., None]) * np.conj(own - own_middle[..., None])
    headings = np.angle(np.nansum(turns, axis=-1))
    centres = middle - own_middle * np.exp(1j * headings)
    return centres, np.where(np.isnan(middle), np.nan, headings)


def _fullest(points: NDArray) -> NDArray[np.complex64]:
    """(N, K): a sample of the poses that lack fewest parts."""
    poses = points.reshape(-1, *points.shape[2:])
    counts = np.sum(~np.isnan(poses[..., 0]), axis=1)
    rows = np.flatnonzero(counts >= np.quantile(counts[counts > 0], 0.75, method="lower"))
    return as_complex(poses[rows[:: len(rows) // _SAMPLED_POSES + 1]])
