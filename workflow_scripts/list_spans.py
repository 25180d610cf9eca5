"""Turn the labelled clips into spans, and divide those for scoring."""

from wildact.model.spans import Span, with_folds, write_spans
from wildact.storage.artifact import read_header
from wildact.workflow.order import Order


def run(order: Order) -> None:
    spans = []
    for (_, clip), path in zip(order.params.clips, order.input.footage, strict=True):
        # A rejected clip has no frames, and is left out when its encodings are read.
        extent = read_header(path).info.get("extent", {"first_frame": 0, "last_frame": -1})
        frames = extent["first_frame"], extent["last_frame"]
        spans.append(
            Span(clip["id"], clip["label"], clip["group"], clip["split"] or "train", *frames)
        )
    if order.params.folds:
        spans, notes = with_folds(spans, order.params.folds, order.params.seed)
    else:
        scored = any(span.split == "test" for span in spans)
        notes = [] if scored else ["No test clip has a label, so there is no score."]
    write_spans(order.output, spans, notes)
