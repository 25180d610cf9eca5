"""Write the page of ethograms that `wildact predict` gives."""

import pyarrow as pa

from wildact.report.page import render
from wildact.report.recordings import BoutResult, bout_sections, summarise_bouts
from wildact.storage.atomic import write_text
from wildact.workflow.order import Order


def run(order: Order) -> None:
    given = order.input
    result = BoutResult(given.bouts[0].parent, scored=bool(given.metrics))
    rejected = [f"{clip} was rejected: {why}" for clip, why in result.info["rejected"].items()]
    sections = bout_sections([result], given.truth, order.by_clip(given.previews), order.results)
    summary = summarise_bouts(result, [*order.params.notes, *rejected], " with annotations")
    page = render(order.params.title, summary, sections)
    write_text(order.outputs[1].path, page)
    # Written last: its key vouches for the page.
    order.output.write(pa.schema([("clip", pa.string())]), [])
