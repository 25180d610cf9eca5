"""Train a model of bouts on one fold's recordings."""

from dataclasses import replace

from wildact.annotations.ethogram import read_ethograms
from wildact.core.clip import Source
from wildact.core.errors import WildactError
from wildact.dataset.ids import folder_name
from wildact.model.finding import steps_of
from wildact.model.gist import gist_weights
from wildact.model.recipe import Head
from wildact.model.rejections import check_share, usable
from wildact.model.samples import load_codebooks
from wildact.model.spans import FINAL, Span, group_numbers, read_spans, training_spans
from wildact.settings.svm import BoutSettings
from wildact.storage.artifact import open_artifact
from wildact.storage.state import write_state
from wildact.timeline.familiar import fit_familiarity
from wildact.timeline.targets import Scored
from wildact.timeline.training import fit
from wildact.video.footage import read_footage
from wildact.workflow.order import Order


def run(order: Order) -> None:
    params, head, final = order.params, Head(**order.params.head), order.params.fold == FINAL
    spans = training_spans(read_spans(order.input.spans), params.fold)
    groups = dict(zip(spans, group_numbers(spans), strict=True))
    truth, sources = read_ethograms(order.input.truth), dict(params.clips)
    codebooks = load_codebooks(head, order.input.codebooks)
    files = order.by_clip(order.input.footage, order.input.encodings)

    def scored(span: Span) -> list[Scored]:
        own = files[folder := folder_name(span.clip)]
        for paths in own.values():
            for path in paths:
                open_artifact(path)  # raises if any chunk was rejected
        footage = read_footage(own["footage"][0], Source(**sources[folder]["source"]))
        steps, tracks = steps_of(footage, own, head, codebooks), params.tracks[span.clip]
        return [
            Scored(
                replace(steps, subject=tracks.index(subject) if subject else None),
                bouts,
                groups[span],
            )
            for subject, bouts in truth[span.clip].apart().items()
        ]

    recordings, rejected = usable({span.clip: span for span in spans}, scored)
    if final:
        check_share(rejected, len(spans), "training recordings", params.max_rejected_share)
    settings = BoutSettings(**params.classifier)
    every = [each for own in recordings.values() for each in own]
    features = {name: codebooks[name] for name in head.encodings}
    model = fit(every, features, settings, params.seed, final, head.presumptions)
    if model:
        about: dict = {
            "method": settings.method,
            "classes": model.classes,
            "summary": model.summary,
        }
        weights = gist_weights(model.weights_by_feature, codebooks)
        about["familiarity"] = vars(fit_familiarity(every, codebooks, weights))
        write_state(order.output, about | {"fitted": model.state()})
    elif final:
        raise WildactError("no bout lies within the watched part of a training recording")
    else:
        write_state(order.output, {})
