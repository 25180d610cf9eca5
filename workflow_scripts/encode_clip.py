"""Encode one clip's descriptors under the codebook of each fold that it takes part in."""

from functools import cache
from pathlib import Path

from wildact.core.regions import Regions
from wildact.encoding.codebooks import Codebook, encode, load_codebook
from wildact.encoding.store import ENCODINGS, write_encodings
from wildact.storage.regions import read_regions
from wildact.storage.state import read_state
from wildact.workflow.descriptors import open_descriptors
from wildact.workflow.job import Order, run_job

REJECTED_AS = ENCODINGS


@cache
def read_codebook(path: Path) -> Codebook:
    return load_codebook(read_state(path)["fitted"])


def run(order: Order) -> None:
    by_fold = order.inputs["codebooks"]
    candidates = [read_regions(path) for path in order.inputs["candidates"]]
    encoded = encode(
        open_descriptors(order.inputs["descriptors"], order.args["mirror"]),
        [read_codebook(path) for path in by_fold.values()],
        Regions.concatenate(candidates) if candidates else None,
    )
    write_encodings(order.output, dict(zip(by_fold, encoded, strict=True)))


if __name__ == "__main__":
    run_job(run, REJECTED_AS)
