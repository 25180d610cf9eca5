"""Settle each recording's bouts, and check them against its footage."""

from contextlib import suppress

from wildact.annotations.ethogram import scorers_of, settle_apart, write_ethograms
from wildact.annotations.observation import Observation
from wildact.core.clip import Source
from wildact.core.errors import ClipRejected
from wildact.model.truth import on_footage
from wildact.video.footage import read_footage
from wildact.workflow.order import Order


def run(order: Order) -> None:
    observed = {
        clip: list(map(Observation.from_dict, own)) for clip, own in order.params.observed.items()
    }
    scorers = scorers_of(each for own in observed.values() for each in own)
    named = {b.subject for own in observed.values() for each in own for b in each.bouts}
    files = order.by_clip(order.input.footage)
    ethograms = {}
    for folder, clip in order.params.clips:
        with suppress(ClipRejected):
            footage = read_footage(files[folder]["footage"][0], Source(**clip["source"]))
            length = order.params.lengths[folder]
            timed = [on_footage(each, footage, length) for each in observed[clip["id"]]]
            # A track that no annotation ever names was not scored.
            subjects = [name for name in order.params.tracks[clip["id"]] if name in named]
            ethograms[clip["id"]] = settle_apart(timed, footage.span, scorers, subjects)
    write_ethograms(order.output, ethograms)
