"""List each clip that was left out, with the cause."""

from wildact.model.rejections import rejected_table
from wildact.storage.artifact import read_header
from wildact.workflow.job import Order, run_job


def run(order: Order) -> None:
    rejected = dict(order.args["left_out"])
    for clip, paths in order.inputs["clips"].items():
        reasons = dict.fromkeys(filter(None, (read_header(path).rejected for path in paths)))
        if reasons:
            rejected[clip] = "; ".join(reasons)
    table = rejected_table(rejected)
    order.output.write(table.schema, [table])


if __name__ == "__main__":
    run_job(run)
