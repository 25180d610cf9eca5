"""Train one head of an experiment on one fold's training spans."""

from importlib import import_module

import numpy as np
from natsort import natsorted

from wildact.classifiers.familiarity import Familiarity
from wildact.core.features import Extent
from wildact.core.subjects import is_small
from wildact.dataset.ids import folder_name
from wildact.encoding.encoded import stacked
from wildact.model.gist import gist_weights
from wildact.model.kinds import CANDIDATES, of_subjects
from wildact.model.recipe import Head
from wildact.model.rejections import check_classes, check_share, usable
from wildact.model.samples import ChunkFiles, Sampler
from wildact.model.spans import FINAL, check_trained, group_numbers, read_spans, training_spans
from wildact.settings.base import settings_for
from wildact.storage.artifact import read_header
from wildact.storage.state import write_state
from wildact.workflow.order import Order


def run(order: Order) -> None:
    params, given, head = order.params, order.input, Head(**order.params.head)
    every = read_spans(given.spans)
    spans = {span.clip: span for span in training_spans(every, params.fold)}
    if params.fold == FINAL:
        check_trained(every)
    elif not spans:
        write_state(order.output, {})
        return
    trusts = [CANDIDATES[source].trust for source in head.regions]
    sampler = Sampler.load(head, given.codebooks, trusts)
    files = order.by_clip(given.encodings, given.regions, given.footage, given.subjects)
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
    fit, groups = import_module(params.module).fit, np.array(group_numbers(used))
    # Where subjects fill much of the picture, the picture's own features describe them better.
    presume = params.posed or mostly_small([files[folder_name(span.clip)] for span in used])
    optional = {name: presumed and presume for name, presumed in head.presumptions.items()}
    classifier = fit(
        [sample.only(head.encodings) for sample in samples.values()],
        np.array([numbers[span.label] for span in used]),
        groups,
        *settings_for(fit, [params.classifier]),
        params.seed,
        **{"optional": optional} if optional else {},
    )
    weights = gist_weights(classifier.summary.get("weights", {}), sampler.codebooks)
    familiarity = Familiarity.fit(stacked(list(samples.values()), weights), weights, groups)
    suspects = [
        {
            "clip": used[row].clip,
            "label": used[row].label,
            "predicted": classes[other],
            "probability": chance,
        }
        for row, other, chance in getattr(classifier, "suspects", ())
    ]
    state = {"method": params.classifier["method"], "classes": classes, "trusts": trusts}
    state |= {"summary": classifier.summary, "fitted": classifier.state()}
    state["on_subjects"] = (
        presume or sum(weights.get(k, 0) for k in filter(of_subjects, weights)) > 0.5
    )
    write_state(order.output, state | {"familiarity": vars(familiarity)}, {"suspects": suspects})


def mostly_small(clips: list[ChunkFiles]) -> bool:
    small = 0
    for files in (files for files in clips if files["subjects"]):
        about, extent = (
            read_header(files["subjects"][0]).info,
            read_header(files["footage"][0]).info["extent"],
        )
        small += bool(about.get("names")) and is_small(about["size"], Extent(**extent))
    return small > len(clips) / 2
