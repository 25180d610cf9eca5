"""One clip's stored encodings and candidates, as a classifier takes them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wildact.encoding.encoded import Sample
from wildact.encoding.store import read_encodings
from wildact.regions.candidates import Regions
from wildact.storage.regions import read_regions


def read_candidates(paths: Sequence[Path]) -> Regions | None:
    return Regions.concatenate([read_regions(path) for path in paths]) if paths else None


def read_sample(paths: dict[str, Any], fold: str) -> tuple[Sample, Regions | None]:
    kinds = {name: read_encodings(path)[fold] for name, path in paths["encodings"].items()}
    regions = read_candidates(paths["candidates"])
    return Sample(kinds, None if regions is None else regions.prior), regions
