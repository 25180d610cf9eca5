"""How well two sets of bouts agree: a model's with a person's, or one rater's with another's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildact.annotations.ethogram import Ethogram
from wildact.annotations.intervals import covers, intersection, lasting, match, runs
from wildact.evaluation.bootstrap import Bootstrap, Estimate
from wildact.storage.results import METRICS

STEP_S = 0.1
# Within a single group, the bootstrap resamples blocks of time: this long, or fewer and longer.
_BLOCK_STEPS, _MOST_BLOCKS = 200, 100
# The columns of a tally.
_STEPS, _TRUE, _FOUND, _BOTH, _TRUE_BOUTS, _FOUND_BOUTS, _MATCHED = range(7)

BY_RECORDING = pa.schema([("clip", pa.string()), *METRICS])


@dataclass(frozen=True)
class Tally:
    """One recording's (blocks, behaviours, 7) counts of steps and of bouts."""

    counts: NDArray[np.float32]

    @classmethod
    def of(cls, true: Ethogram, found: Ethogram, labels: Sequence[str]) -> Self:
        """Over the time that both watched."""
        watched = intersection(true.watched, found.watched)
        first, stop = np.ceil(watched / STEP_S - 0.5).astype(int).T
        # The step after each stretch stays empty, so that no bout runs into the next.
        steps = np.concatenate([np.empty(0, int), *map(np.arange, first, stop + 1, strict=True)])
        times = (steps + 0.5) * STEP_S
        seen = covers(watched, times)
        blocks = int(np.clip(len(steps) // _BLOCK_STEPS, 1, _MOST_BLOCKS))
        block_of = np.arange(len(steps)) * blocks // max(len(steps), 1)
        counts = np.zeros((blocks, len(labels), 7), np.float32)
        for place, label in enumerate(labels):
            ours, theirs = (covers(lasting(each[label]), times) & seen for each in (true, found))
            bouts = runs(ours), runs(theirs)
            # A pair counts where its true bout starts, and so does its found one.
            pairs = match(*bouts)
            starts = bouts[1][:, 0].copy()
            starts[pairs[:, 1]] = matched = bouts[0][pairs[:, 0], 0]
            counted: tuple[NDArray, ...] = (
                seen,
                ours,
                theirs,
                ours & theirs,
                bouts[0][:, 0],
                starts,
                matched,
            )
            for column, where in enumerate(counted):
                counts[:, place, column] = np.bincount(block_of[where], minlength=blocks)
        return cls(counts)


def score_bouts(
    true: Mapping[str, Ethogram],
    found: Mapping[str, Ethogram],
    groups: Mapping[str, str],
    seed: int,
) -> tuple[pa.Table, pa.Table]:
    """The scores of the recordings that both have: all together, and each by itself."""
    clips = [clip for clip in true if clip in found]
    labels = sorted({k for clip in clips for each in (true, found) for k in each[clip].bouts})
    tallies = {clip: Tally.of(true[clip], found[clip], labels) for clip in clips}
    tallies = {clip: each for clip, each in tallies.items() if each.counts[..., _STEPS].any()}
    units = [groups.get(clip, clip) for clip in tallies]
    together = list(_scores(list(tallies.values()), units, labels, seed)) if tallies else []
    together += [
        {"metric": "clips", "value": len(tallies)},
        {"metric": "groups", "value": len(set(units))},
    ]
    apart = [
        row | {"clip": clip}
        for clip, tally in tallies.items()
        for row in _scores([tally], [clip], labels, seed)
    ]
    return pa.Table.from_pylist(together, METRICS), pa.Table.from_pylist(apart, BY_RECORDING)


def _scores(
    tallies: Sequence[Tally], groups: Sequence[str], labels: Sequence[str], seed: int
) -> Iterator[dict]:
    if len(set(groups)) > 1:
        tallies = [Tally(each.counts.sum(axis=0, keepdims=True)) for each in tallies]
    sizes = [len(each.counts) for each in tallies]
    bootstrap = Bootstrap(np.repeat(groups, sizes).tolist(), seed)
    weights = np.split(bootstrap.weights, np.cumsum(sizes)[:-1])
    shape = bootstrap.weights.shape[1], len(labels)
    totals, errors, recordings = (
        np.zeros((*shape, 7)),
        np.zeros((*shape, 2)),
        np.zeros((shape[0], 1, 1)),
    )
    for weight, tally in zip(weights, tallies, strict=True):
        own = np.tensordot(weight, tally.counts, (0, 0)).astype(np.float64)
        totals += own
        errors += np.abs(own[..., [_FOUND_BOUTS, _FOUND]] - own[..., [_TRUE_BOUTS, _TRUE]])
        recordings += weight.mean(axis=0)[:, None, None]
    steps, true, found, both, true_bouts, found_bouts, matched = np.moveaxis(totals, 2, 0)
    hours = steps * STEP_S / 3600
    chance = (true * found + (steps - true) * (steps - found)) / steps**2
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = {
            "precision": np.where(true + found > 0, both / np.maximum(found, 1), np.nan),
            "recall": both / true,
            "frame_f1": 2 * both / (true + found),
            "bout_f1": 2 * matched / (true_bouts + found_bouts),
        }
        amounts = {
            "kappa": (1 - (true + found - 2 * both) / steps - chance) / (1 - chance),
            "false_bouts_per_hour": (found_bouts - matched) / hours,
            "count_error": (errors / recordings)[..., 0],
            "seconds_error": (errors / recordings)[..., 1] * STEP_S,
        }
        pooled = {
            "bout_f1": 2 * matched.sum(1) / (true_bouts + found_bouts).sum(1),
            "false_bouts_per_hour": amounts["false_bouts_per_hour"].sum(1),
        }
    bouts = np.maximum(true_bouts[0], found_bouts[0])
    for metric, values in (shares | amounts).items():
        columns: dict[str | None, tuple[NDArray, float]] = {}
        # Means are over the behaviours that truly happen.
        if (happen := true[0] > 0).any():
            columns[None] = pooled.get(metric, _mean(values[:, happen])), bouts.sum()
        columns |= {label: (values[:, n], bouts[n]) for n, label in enumerate(labels) if bouts[n]}
        for label, (resampled, count) in columns.items():
            if np.isfinite(resampled[0]):
                estimate = _estimate(bootstrap, metric, resampled, count, metric in shares)
                yield {"metric": metric, "class": label, **vars(estimate)}
    for place, label in enumerate(labels):
        yield {"metric": "bouts", "class": label, "value": true_bouts[0, place]}
    yield {"metric": "hours", "value": hours[0, 0]}


def _mean(values: NDArray) -> NDArray:
    known = np.isfinite(values)
    total, count = np.where(known, values, 0).sum(axis=1), known.sum(axis=1)
    return np.divide(total, count, out=np.full(len(values), np.nan), where=count > 0)


def _estimate(
    bootstrap: Bootstrap, metric: str, values: NDArray, bouts: float, is_share: bool
) -> Estimate:
    if is_share:
        return bootstrap.share(values, bouts)
    return bootstrap.mean(values, (-1, 1) if metric == "kappa" else (0, np.inf))
