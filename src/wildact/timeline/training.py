"""Trains a model of bouts. All that it chooses, it chooses on footage that it held out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

import numpy as np
from natsort import natsorted
from numpy.typing import NDArray

from wildact.annotations.ethogram import are_points
from wildact.annotations.intervals import runs
from wildact.core.errors import WildactError
from wildact.encoding.codebooks import Codebook
from wildact.settings.svm import BoutSettings
from wildact.timeline.boosting import BoostingTrials
from wildact.timeline.description import Describer
from wildact.timeline.model import BoutModel
from wildact.timeline.states import Decoder
from wildact.timeline.targets import (
    QUARTERS,
    UNWATCHED,
    Lesson,
    Scored,
    inner_folds,
    quarters_of,
    state_weights,
    true_states,
)
from wildact.timeline.thresholds import Judge, calibrated, tuned
from wildact.timeline.trials import Piece, Trials

# Trees get one of these shares in a behaviour's score, if they add so much average precision.
_TREES_SHARES, _TREES_GAIN = (0, 0.5, 0.85), 0.03


def fit(
    recordings: Sequence[Scored],
    codebooks: Mapping[str, Codebook],
    settings: BoutSettings,
    seed: int,
    with_curve: bool,
    optional: Mapping[str, bool] | None = None,
) -> BoutModel | None:
    """None if there is no bout to learn from.

    `optional` has the features that may be left out, and whether each is presumed to help.
    """
    optional = optional or {}
    codebooks = {k: each for k, each in codebooks.items() if each.names or k not in optional}
    classes = natsorted(sorted({k for r in recordings for k, v in r.truth.bouts.items() if len(v)}))
    if len(classes) > settings.most_behaviours:
        raise WildactError(
            f"the annotations have {len(classes)} behaviours, and `most_behaviours` is "
            f"{settings.most_behaviours}: check that they hold codes, and not free text"
        )
    if not classes:
        return None
    states, paths = true_states(recordings, classes)
    if not (watched := [path[a:b] for path in paths for a, b in runs(path != UNWATCHED)]):
        return None
    every, rng = [each.steps for each in recordings], np.random.default_rng(seed)
    describer = Describer.fit(codebooks, every, settings.pooling_seconds, settings.dimensions, rng)
    folds = inner_folds(recordings, paths, settings.folds, seed)
    lessons = list(
        map(Lesson, every, map(describer, every), paths, folds, quarters_of(folds), strict=True)
    )

    decoder = Decoder.count(states, watched)
    trials = Trials(lessons, describer.owners, decoder.members, settings)
    choice = trials.choose(optional)
    # Trees may find a use for measures that the regression has none for, but not for components.
    measures = {
        name: each
        for name, each in codebooks.items()
        if each.of_measures and not each.settings.dimensions
        if optional.get(name, True) or choice.weights[name]
    }
    boosting = None
    if measures and settings.trees and len(trials.folds) > 1:
        rarities = state_weights(decoder.members, paths)
        boosting = BoostingTrials(
            lessons, measures, decoder.members, rarities, settings.trees, seed
        )
    pieces = trials.held_out(choice, boosting)
    shares = (
        _trees_shares(pieces, decoder.members)
        if boosting and pieces
        else np.zeros(len(classes) + 1)
    )
    boosting, pieces = boosting if shares.any() else None, _blended(pieces, shares)
    decoder = tuned(calibrated(decoder, pieces), pieces)

    def curve() -> Iterator[list[float]]:
        """The minutes trained on, and the held-out frame F1, as the minutes double."""
        for quarters in (1, 2, QUARTERS):
            some = _blended(trials.held_out(choice, boosting, quarters), shares)
            own = calibrated(decoder, some)
            yield [trials.trained_minutes * quarters / QUARTERS, Judge(own, some)(own)[0]]

    used = [part for part, weight in choice.weights.items() if weight]
    summary = asdict(choice) | {
        "in_trees": list(measures) if boosting else [],
        "trees": shares.tolist(),
        "trust": decoder.trust,
        "curve": list(curve()) if with_curve and pieces else [],
        "held_out": "groups" if len({each.group for each in recordings}) > 1 else "stretches",
    }
    kept = np.append(np.tile(np.isin(describer.owners, used), len(trials.windows)), True)
    return BoutModel(
        classes,
        [label for label in classes if are_points(each.truth[label] for each in recordings)],
        describer.only(used),
        trials.windows,
        trials.solve(choice)[kept],
        decoder,
        summary,
        boosting.of_all(trials.folds, QUARTERS) if boosting else None,
        any(steps.subject is not None for steps in every),
    )


def _trees_shares(pieces: Sequence[Piece], members: NDArray) -> NDArray:
    """(C + 1,). Trees help with postures, and harm where the order of events is what tells."""
    from sklearn.metrics import average_precision_score

    true = members[np.concatenate([piece.path for piece in pieces])]
    merits = np.zeros((len(_TREES_SHARES), true.shape[1]))
    for merit, share in zip(merits, _TREES_SHARES, strict=True):
        scores = np.vstack([piece.scores for piece in _blended(pieces, share)])
        for column in np.flatnonzero(true.any(axis=0)):
            precision = average_precision_score(true[:, column], scores[:, column])
            merit[column] = precision - _TREES_GAIN * bool(share)
    return np.take(_TREES_SHARES, merits.argmax(axis=0))


def _blended(pieces: Sequence[Piece], shares: NDArray | float) -> list[Piece]:
    return [Piece(p.scores + shares * (p.trees - p.scores), p.path) for p in pieces]
