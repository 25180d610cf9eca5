"""One prior for candidates from several sources, whose own priors are not comparable."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from wildact.core.regions import Regions, box_iou

_COMPARED_FRAMES = 48
# A source's vote goes mostly to the candidates that it rates highest.
_SHARPNESS = 4


def combine(parts: Sequence[Regions], trusts: Sequence[float] | None = None) -> Regions:
    """All candidates, each rated by its expected overlap with the actor; the best has prior 1.

    Each source votes on where the actor is, with its trust times its highest prior.
    """
    regions = Regions.concatenate(parts)
    weights = zip(parts, trusts or [1.0] * len(parts), strict=True)
    votes = np.concatenate([trust * _votes(part.prior) for part, trust in weights])
    frames = np.linspace(regions.frames[0], regions.frames[-1], _COMPARED_FRAMES)
    boxes = regions.at(np.unique(frames.round()))
    expected = box_iou(boxes[:, None], boxes).mean(axis=2) @ votes
    return replace(regions, prior=(expected / max(expected.max(), 1e-9)).astype(np.float32))


def _votes(prior: NDArray) -> NDArray:
    shares = (prior + 1e-3) ** _SHARPNESS
    return shares / shares.sum() * (prior.max() + 1e-3)
