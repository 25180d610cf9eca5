"""Find the bouts of one recording."""

import numpy as np

from wildact.model.finding import load_finder, steps_of
from wildact.model.recipe import Recipe
from wildact.model.samples import load_codebooks
from wildact.model.spans import read_spans
from wildact.timeline.timeline import STEPS, Timeline, write_timeline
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
    if finder := load_finder(given.classifiers, fold, codebooks, params.clip_seconds):
        timeline = finder(steps)
    else:
        nothing = np.zeros((len(steps), 0), np.float32)
        timeline = Timeline([], [], steps.shown, nothing, nothing > 0)
    about = {
        "span": footage.span,
        "fps": len(footage.frames) / np.diff(steps.shown).sum(),
        "fold": fold,
        "trained_on": bool(span and span.split == "train" and fold is None),
    }
    write_timeline(order.output, timeline, about)
