"""Score an experiment's predictions, and its evidence where there are true boxes."""

from pathlib import Path

from wildact.dataset.boxes import read_true_boxes
from wildact.evaluation.metrics import evaluate
from wildact.storage.artifact import read_artifact
from wildact.workflow.job import Order, run_job


def run(order: Order) -> None:
    args, path = order.args, order.inputs["predictions"]
    predictions, info = read_artifact(path)
    evidence, _ = read_artifact(path.with_name("evidence.parquet"))
    metrics = evaluate(
        predictions,
        evidence if args["gives_evidence"] else None,
        read_true_boxes(Path(args["boxes"])) if args["boxes"] else None,
        {clip: str(group) for clip, group in args["groups"].items()},
        info["left_out"],
        args["seed"],
    )
    order.output.write(metrics.schema, [metrics])


if __name__ == "__main__":
    run_job(run)
