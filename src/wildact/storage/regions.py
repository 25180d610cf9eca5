"""Candidate regions on disk: one row for each region at each key frame."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from wildact.core.regions import Regions
from wildact.storage.artifact import Artifact, read_artifact

BOX_FIELDS = [(name, pa.float32()) for name in ("x", "y", "width", "height")]

REGIONS = pa.schema(
    [("region", pa.int32()), ("prior", pa.float32()), ("frame", pa.int32()), *BOX_FIELDS]
)


def write_regions(target: Artifact, regions: Regions) -> None:
    count, length = regions.boxes.shape[:2]
    columns = [
        np.repeat(np.arange(count), length),
        np.repeat(regions.prior, length),
        np.tile(regions.frames, count),
        *regions.boxes.reshape(-1, 4).T,
    ]
    table = pa.table(columns, REGIONS.names).cast(REGIONS, safe=False)
    target.write(REGIONS, [table])


def read_regions(path: Path | str) -> Regions:
    """A region is absent from the key frames where it has no row, as in joined chunks."""
    table, _ = read_artifact(path)
    region, prior = table["region"].to_numpy(), table["prior"].to_numpy()
    frames, key = np.unique(table["frame"].to_numpy(), return_inverse=True)
    boxes = np.full((region.max() + 1, len(frames), 4), np.nan, np.float32)
    boxes[region, key] = np.stack([table[name].to_numpy() for name, _ in BOX_FIELDS], axis=1)
    return Regions(frames, boxes, (np.bincount(region, prior) / len(frames)).astype(np.float32))
