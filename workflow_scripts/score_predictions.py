"""Score an experiment's predictions, and its evidence where there are true boxes."""

from collections import Counter
from pathlib import Path

import pyarrow as pa

from wildact.dataset.boxes import read_true_boxes
from wildact.evaluation.advice import SUSPECTS, advice, suspect_labels
from wildact.evaluation.metrics import evaluate
from wildact.model.spans import group_numbers, read_spans
from wildact.storage.artifact import read_artifact, read_header
from wildact.workflow.order import Order


def run(order: Order) -> None:
    predictions, info = read_artifact(order.input.predictions)
    groups, training, in_training = dict(order.params.groups), Counter[str](), []
    if order.input.spans:
        spans = read_spans(order.input.spans)
        groups = {span.clip: str(n) for span, n in zip(spans, group_numbers(spans), strict=True)}
        training.update(span.label for span in spans if span.split == "train")
        in_training = read_header(order.input.classifiers[0]).info["suspects"]
    metrics = evaluate(
        predictions,
        read_artifact(order.input.evidence)[0],
        read_true_boxes(Path(order.params.boxes)) if order.params.boxes else None,
        groups,
        info["left_out"],
        order.params.seed,
    )
    suspects = suspect_labels(predictions, in_training)
    order.outputs[1].write(SUSPECTS, [pa.Table.from_pylist(suspects, SUSPECTS)])
    order.output.write(
        metrics.schema, [metrics], {"notes": list(advice(metrics, training, suspects))}
    )
