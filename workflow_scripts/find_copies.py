"""List the pairs of labelled clips whose pictures are the same footage."""

from contextlib import suppress
from functools import lru_cache

import pyarrow as pa

from wildact.core.errors import ClipRejected
from wildact.model.copies import find_copies
from wildact.video.thumbnails import Thumbnails, read_thumbnails
from wildact.workflow.order import Order

COPIES = pa.schema([("clip", pa.string()), ("copy", pa.string())])


def run(order: Order) -> None:
    files = order.by_clip(order.input.thumbnails)
    pieces = [
        (row, path) for folder, row in order.params.clips for path in files[folder]["thumbnails"]
    ]

    @lru_cache(maxsize=16)
    def read(piece: int) -> Thumbnails | None:
        with suppress(ClipRejected):
            return read_thumbnails(pieces[piece][1])
        return None

    found = find_copies(len(pieces), read, [row["source"]["video"] for row, _ in pieces])
    pairs = dict.fromkeys(
        (pieces[first][0]["id"], pieces[second][0]["id"]) for first, second in found
    )
    rows = [{"clip": first, "copy": second} for first, second in pairs]
    order.output.write(COPIES, [pa.Table.from_pylist(rows, COPIES)])
