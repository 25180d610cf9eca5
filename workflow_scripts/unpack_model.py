"""Lay a model's codebooks and classifiers out as training would have left them."""

from wildact.model.file import read_model
from wildact.model.spans import FINAL
from wildact.storage.state import write_state
from wildact.workflow.order import Order


def run(order: Order) -> None:
    model = read_model(order.params.model)
    if order.params.windows:
        model.adapt_to_windows()
    parts = model.codebooks | {f"{role}.{FINAL}": s for role, s in model.classifiers.items()}
    for output in order.outputs:
        write_state(output, parts[output.path.stem])
