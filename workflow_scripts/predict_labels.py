"""Label each held-out clip with the model that did not train on it, and find its evidence."""

from functools import lru_cache

from wildact.core.clip import Source
from wildact.model.recogniser import Recogniser, Verdict
from wildact.model.rejections import check_share, usable
from wildact.model.tables import evidence_table, predictions_table
from wildact.storage.state import read_state
from wildact.video.footage import read_footage
from wildact.workflow.job import Order, run_job
from wildact.workflow.protocol import FINAL


def run(order: Order) -> None:
    clips = order.args["clips"]

    # Clips come fold by fold, and one model at a time bounds the memory.
    @lru_cache(maxsize=1)
    def recogniser(fold: str) -> Recogniser:
        heads = order.inputs["classifiers"][fold]
        return Recogniser({role: read_state(path) for role, path in heads.items()}, fold)

    def judge(clip: str) -> Verdict:
        files = order.inputs["clips"][clip]
        footage = read_footage(files["footage"], Source(**clips[clip]["source"]))
        return recogniser(clips[clip]["fold"]).judge(footage, files["samples"])

    classes = recogniser(FINAL).classes
    verdicts, rejected = usable({clip: clip for clip in clips}, judge)
    total = len(clips) + order.args["trained_only"]
    check_share(rejected, total, "clips", order.args["max_rejected_share"])

    verdicts = dict(sorted(verdicts.items()))
    labels = {clip: about["label"] for clip, about in clips.items()}
    folds = {clip: int(about["fold"]) for clip, about in clips.items() if about["fold"] != FINAL}
    predictions, evidence = (
        predictions_table(verdicts, classes, labels, folds),
        evidence_table(verdicts),
    )
    left_out = sum(labels[clip] is not None for clip in rejected)
    order.outputs[1].write(evidence.schema, [evidence])
    order.output.write(
        predictions.schema, [predictions], {"rejected": rejected, "left_out": left_out}
    )


if __name__ == "__main__":
    run_job(run)
