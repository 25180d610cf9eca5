"""Find the bouts of one recording."""

import numpy as np

from wildact.model.finding import fold_state, search, steps_of
from wildact.model.recipe import Recipe
from wildact.model.samples import load_codebooks
from wildact.model.spans import read_spans
from wildact.timeline.timeline import STEPS, write_timelines
from wildact.workflow.order import Order

REJECTED_AS = STEPS


def run(order: Order) -> None:
    params, given = order.params, order.input
    head = Recipe.from_dict(params.recipe).heads["label"]
    spans = read_spans(given.spans) if given.spans else []
    span = next((span for span in spans if span.clip == params.clip), None)
    footage, codebooks = order.recognisable(), load_codebooks(head, given.codebooks)
    [files] = order.by_clip(given.encodings).values()
    steps = steps_of(footage, files, head, codebooks)
    fold = span.fold if span else None
    state, tracks = fold_state(given.classifiers, fold), params.tracks[params.clip]
    timelines = list(search(state, steps, codebooks, params.clip_seconds, tracks))
    about = {
        "span": footage.span,
        "fps": len(footage.frames) / np.diff(steps.shown).sum(),
        "fold": fold,
        "trained_on": bool(span and span.split == "train" and fold is None),
    }
    write_timelines(order.output, timelines, about)
