"""Write an experiment's bouts for BORIS and ELAN, and list the files."""

import pyarrow as pa

from wildact.annotations.export import export
from wildact.workflow.order import Order


def run(order: Order) -> None:
    paths = export(order.input.bouts, order.results / order.params.folder)
    table = pa.table({"file": [str(path.relative_to(order.results)) for path in paths]})
    order.output.write(table.schema, [table])
