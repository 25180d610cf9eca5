"""Score an experiment's bouts against the annotations."""

from wildact.annotations.ethogram import Ethogram, read_ethograms
from wildact.dataset.leakage import some
from wildact.evaluation.agreement import score_bouts
from wildact.model.spans import group_numbers, read_spans
from wildact.storage.artifact import read_header
from wildact.workflow.order import Order


def run(order: Order) -> None:
    truth, found = read_ethograms(order.input.truth), read_ethograms(order.input.bouts)
    about = read_header(order.input.bouts).info["about"]
    groups = dict(order.params.groups)
    if order.input.spans:
        spans = read_spans(order.input.spans)
        numbered = zip(spans, group_numbers(spans), strict=True)
        groups = {s.clip: str(n) for s, n in numbered if s.split == "test" or s.fold is not None}
    clips = [clip for clip in groups if clip in truth and clip in found]

    shown = {(label, clip) for clip in clips for label in truth[clip].bouts}
    learned = {label for label, clip in shown if label in about[clip]["classes"]}
    lost = {label for label, _ in shown} - learned
    notes = [
        "These behaviours were not in the training recordings of the model that was tested on "
        f"them, so they are left out of the score: {some(sorted(lost), 20)}. Annotate them in "
        "more recordings."
    ]

    def scorable(side: dict[str, Ethogram], clip: str) -> Ethogram:
        each, both = side[clip], [s for s in truth[clip].subjects if s in found[clip].subjects]
        if both:
            each = each.in_turn(both, round(found[clip].watched.max()) + 2)
        return Ethogram({k: v for k, v in each.bouts.items() if k not in lost}, each.watched)

    true, predicted = ({clip: scorable(side, clip) for clip in clips} for side in (truth, found))
    together, apart = score_bouts(true, predicted, groups, order.params.seed)
    order.outputs[1].write(apart.schema, [apart])
    order.output.write(together.schema, [together], {"notes": notes if lost else []})
