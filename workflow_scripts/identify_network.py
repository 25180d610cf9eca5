"""Find a pretrained network, and record which weights it has."""

from wildact.networks.identity import identify
from wildact.storage.state import write_state
from wildact.workflow.order import Order


def run(order: Order) -> None:
    params = order.params
    write_state(order.output, identify(params.model, params.revision, params.digest, params.copies))
