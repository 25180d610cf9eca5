"""Train one head of an experiment on one fold's training spans."""

from importlib import import_module

import numpy as np
from natsort import natsorted

from wildact.dataset.ids import folder_name
from wildact.model.kinds import CANDIDATES
from wildact.model.recipe import Head
from wildact.model.rejections import check_classes, check_share, usable
from wildact.model.samples import Sampler
from wildact.model.spans import FINAL, check_trained, group_numbers, read_spans, training_spans
from wildact.settings.base import settings_for
from wildact.storage.state import write_state
from wildact.workflow.order import Order


def run(order: Order) -> None:
    params, head = order.params, Head(**order.params.head)
    every = read_spans(order.input.spans)
    spans = {span.clip: span for span in training_spans(every, params.fold)}
    if params.fold == FINAL:
        check_trained(every)
    elif not spans:
        write_state(order.output, {})
        return
    trusts = [CANDIDATES[source].trust for source in head.regions]
    sampler = Sampler.load(head, order.input.codebooks, trusts)
    files = order.by_clip(order.input.encodings, order.input.regions)
    samples, rejected = usable(
        spans, lambda s: sampler.sample(files[folder_name(s.clip)], s.first_frame, s.last_frame)
    )
    if params.fold == FINAL:
        check_share(rejected, len(spans), "training clips", params.max_rejected_share)
    check_classes(
        {clip: span.label for clip, span in spans.items()}, rejected, params.fold == FINAL
    )

    used = [spans[clip] for clip in samples]
    classes = natsorted(sorted({span.label for span in used}))
    numbers = {name: number for number, name in enumerate(classes)}
    fit = import_module(params.module).fit
    classifier = fit(
        list(samples.values()),
        np.array([numbers[span.label] for span in used]),
        np.array(group_numbers(used)),
        *settings_for(fit, [params.classifier]),
        params.seed,
    )
    state = {"method": params.classifier["method"], "classes": classes, "trusts": trusts}
    write_state(order.output, state | {"summary": classifier.summary, "fitted": classifier.state()})
