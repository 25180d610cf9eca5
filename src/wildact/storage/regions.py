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
    target.write(REGIONS, [table], {"frames": regions.frames.tolist()})


def read_regions(path: Path | str) -> Regions:
    table, info = read_artifact(path)
    frames = np.array(info["frames"], np.int32)
    boxes = np.stack([table[name].to_numpy() for name, _ in BOX_FIELDS], axis=1)
    prior = table["prior"].to_numpy()[:: len(frames)]
    return Regions(frames, boxes.reshape(-1, len(frames), 4), prior)
