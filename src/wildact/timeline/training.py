"""Trains a model of bouts. All that it chooses, it chooses on footage that it held out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

import numpy as np
from natsort import natsorted

from wildact.annotations.ethogram import are_points
from wildact.annotations.intervals import runs
from wildact.core.errors import WildactError
from wildact.encoding.codebooks import Codebook
from wildact.settings.svm import BoutSettings
from wildact.timeline.description import Describer
from wildact.timeline.model import BoutModel
from wildact.timeline.states import Decoder
from wildact.timeline.targets import UNWATCHED, Scored, inner_folds, true_states
from wildact.timeline.thresholds import Judge, calibrated, tuned
from wildact.timeline.trials import QUARTERS, Lesson, RidgeChoice, Trials


def fit(
    recordings: Sequence[Scored],
    codebooks: Mapping[str, Codebook],
    settings: BoutSettings,
    seed: int,
    with_curve: bool,
) -> BoutModel | None:
    """None if there is no bout to learn from."""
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
    lessons = list(map(Lesson, every, map(describer, every), paths, folds))

    decoder = Decoder.count(states, watched)
    trials = Trials(lessons, describer.owners, decoder.members, settings)
    choice = trials.choose()
    pieces = trials.held_out(choice)
    decoder = tuned(calibrated(decoder, pieces), pieces)
    summary = asdict(choice) | {
        "trust": decoder.trust,
        "curve": list(_curve(trials, choice, decoder)) if with_curve and pieces else [],
        "held_out": "groups" if len({each.group for each in recordings}) > 1 else "stretches",
    }
    points = [label for label in classes if are_points(each.truth[label] for each in recordings)]
    weights = trials.solve(choice)
    return BoutModel(classes, points, describer, trials.windows, weights, decoder, summary)


def _curve(trials: Trials, choice: RidgeChoice, decoder: Decoder) -> Iterator[list[float]]:
    """The minutes trained on, and the held-out frame F1, as the minutes double."""
    for quarters in (1, 2, QUARTERS):
        pieces = trials.held_out(choice, quarters)
        own = calibrated(decoder, pieces)
        yield [trials.trained_minutes * quarters / QUARTERS, Judge(own, pieces)(own)[0]]
