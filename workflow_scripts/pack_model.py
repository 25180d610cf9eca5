"""Put an experiment's codebooks, classifiers and settings in one file."""

from wildact import __version__
from wildact.model.file import Model, write_model
from wildact.storage.state import read_state
from wildact.workflow.job import Order, run_job


def run(order: Order) -> None:
    codebooks, classifiers = (
        {name: read_state(path) for name, path in order.inputs[part].items()}
        for part in ("codebooks", "classifiers")
    )
    model = Model(__version__, **order.args, codebooks=codebooks, classifiers=classifiers)
    write_model(order.output, model)


if __name__ == "__main__":
    run_job(run)
