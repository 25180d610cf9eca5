"""Score an experiment's predictions, and its evidence where there are true boxes."""

from pathlib import Path

from wildact.dataset.boxes import read_true_boxes
from wildact.evaluation.metrics import evaluate
from wildact.model.spans import group_numbers, read_spans
from wildact.storage.artifact import read_artifact
from wildact.workflow.order import Order


def run(order: Order) -> None:
    predictions, info = read_artifact(order.input.predictions)
    groups = dict(order.params.groups)
    if order.input.spans:
        spans = read_spans(order.input.spans)
        groups = {span.clip: str(n) for span, n in zip(spans, group_numbers(spans), strict=True)}
    metrics = evaluate(
        predictions,
        read_artifact(order.input.evidence)[0],
        read_true_boxes(Path(order.params.boxes)) if order.params.boxes else None,
        groups,
        info["left_out"],
        order.params.seed,
    )
    order.output.write(metrics.schema, [metrics])
