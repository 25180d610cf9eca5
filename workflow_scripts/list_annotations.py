"""Settle each recording's bouts, and check them against its footage."""

from contextlib import suppress

from wildact.annotations.ethogram import scorers_of, settle, write_ethograms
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
    files = order.by_clip(order.input.footage)
    ethograms = {}
    for folder, clip in order.params.clips:
        with suppress(ClipRejected):
            footage = read_footage(files[folder]["footage"][0], Source(**clip["source"]))
            timed = [on_footage(observation, footage) for observation in observed[clip["id"]]]
            ethograms[clip["id"]] = settle(timed, footage.span, scorers)
    write_ethograms(order.output, ethograms)
