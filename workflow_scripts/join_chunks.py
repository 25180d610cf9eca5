"""Put one file of each of a long clip's chunks together, without the context that they share."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from wildact.storage.artifact import open_artifact
from wildact.workflow.order import Order

REJECTED_AS = pa.schema([("frame", pa.int32())])


def run(order: Order) -> None:
    paths, footage = order.input.chunks, order.footage()
    info: dict[str, Any] = {}

    def tables() -> Iterator[pa.Table]:
        for number, path in enumerate(paths):
            file, own_info = open_artifact(path)
            if file.metadata.num_rows or not info:
                info.update(own_info)
            own = footage.chunk(number, len(paths))
            for group in range(file.num_row_groups):
                table = file.read_row_group(group, use_threads=False)
                frames = table["frame"].to_numpy()
                yield table.filter((frames >= own.start) & (frames < own.stop))

    order.output.write(pq.read_schema(paths[0]), tables(), info)
