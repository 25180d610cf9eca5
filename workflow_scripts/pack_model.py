"""Put an experiment's codebooks, classifiers and settings in one file."""

from wildact import __version__
from wildact.model.file import Model, write_model
from wildact.storage.state import read_state
from wildact.workflow.order import Order


def run(order: Order) -> None:
    codebooks = {path.stem: read_state(path) for path in order.input.codebooks}
    classifiers = {path.name.split(".")[0]: read_state(path) for path in order.input.classifiers}
    model = Model(__version__, **vars(order.params), codebooks=codebooks, classifiers=classifiers)
    for path in order.input.networks:
        model.settings[path.stem] |= read_state(path)
    write_model(order.output, model)
