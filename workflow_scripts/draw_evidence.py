"""Write a clip's video with its label and evidence."""

from functools import lru_cache
from pathlib import Path

import pyarrow as pa

from wildact.core.errors import ClipRejected
from wildact.core.evidence import Heat
from wildact.evaluation.overlap import Boxes, boxes_by_clip
from wildact.report.annotated import write_annotated
from wildact.storage.artifact import read_artifact
from wildact.storage.evidence import read_evidence
from wildact.workflow.order import Order

REJECTED_AS = pa.schema([("clip", pa.string())])


@lru_cache(maxsize=1)
def read_results(predictions: Path, evidence: Path) -> tuple[dict[str, dict], dict[str, Boxes]]:
    rows = read_artifact(predictions)[0].select(
        ["clip", "label", "predicted", "probability", "unfamiliar"]
    )
    return {row["clip"]: row for row in rows.to_pylist()}, boxes_by_clip(read_artifact(evidence)[0])


def run(order: Order) -> None:
    rows, boxes = read_results(order.input.predictions, order.input.evidence)
    clip, video = order.params.clip, order.outputs[1].path
    if clip not in rows:
        raise ClipRejected("it has no prediction to draw")
    heat = Heat.concatenate([read_evidence(path).heat for path in order.input.heat])
    write_annotated(video, order.footage(), rows[clip], boxes.get(clip), heat)
    # Written last: its key vouches for the video.
    table = pa.Table.from_pylist([rows[clip]])
    order.output.write(table.schema, [table])
