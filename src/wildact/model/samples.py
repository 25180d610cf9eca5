"""One clip's stored encodings and candidates, as a classifier takes them."""

from collections.abc import Sequence
from typing import Any

from wildact.core.regions import Regions
from wildact.encoding.encoded import Sample
from wildact.encoding.store import read_encodings
from wildact.regions.consensus import combine
from wildact.storage.regions import read_regions


def read_sample(
    paths: dict[str, Any], fold: str, trusts: Sequence[float]
) -> tuple[Sample, Regions | None]:
    """`trusts` has a weight for each source of candidates."""
    kinds = {name: read_encodings(path)[fold] for name, path in paths["encodings"].items()}
    if not paths["candidates"]:
        return Sample(kinds), None
    regions = combine([read_regions(path) for path in paths["candidates"]], trusts)
    return Sample(kinds, regions.prior), regions
