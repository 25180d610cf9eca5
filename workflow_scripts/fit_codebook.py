"""Fit one codebook on one fold's training clips."""

from wildact.encoding.codebooks import fit_codebook
from wildact.model.rejections import check_share, usable
from wildact.settings.encoding import EncodingSettings
from wildact.storage.state import write_state
from wildact.workflow.descriptors import open_descriptors
from wildact.workflow.job import Order, run_job


def run(order: Order) -> None:
    args, paths = order.args, order.inputs["descriptors"]
    files, rejected = usable(paths, lambda path: open_descriptors(path, args["mirror"]))
    check_share(rejected, len(paths), "training clips", args["max_rejected_share"])
    settings = EncodingSettings(**args["settings"])
    codebook = fit_codebook(list(files.values()), settings, args["seed"])
    write_state(order.output, {"fitted": codebook.state(), "notes": codebook.notes})


if __name__ == "__main__":
    run_job(run)
