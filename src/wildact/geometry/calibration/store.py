"""A calibration on disk."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from wildact.geometry.calibration.result import Calibration
from wildact.geometry.rig import Rig
from wildact.storage.artifact import Artifact, read_artifact

# OpenCV's matrices, row by row, in the source's pixels.
RIG_FIELDS = [(name, pa.list_(pa.float64())) for name in ("M1", "D1", "M2", "D2", "R", "T")]

CALIBRATION = pa.schema(
    [
        ("focal_px", pa.float64()),
        ("focal_low_px", pa.float64()),
        ("focal_high_px", pa.float64()),
        ("focal_source", pa.string()),
        ("k1", pa.float64()),
        ("shift_px", pa.float64()),
        ("focal_samples_px", pa.list_(pa.float64())),
        *RIG_FIELDS,
    ]
)


def write_calibration(target: Artifact, calibration: Calibration) -> None:
    row = {name: matrix.ravel() for name, matrix in vars(calibration.rig).items()}
    row |= {name: getattr(calibration, name) for name in CALIBRATION.names if name not in row}
    target.write(CALIBRATION, [pa.Table.from_pylist([row], CALIBRATION)], calibration.diagnostics)


def read_calibration(path: Path | str) -> Calibration:
    table, diagnostics = read_artifact(path)
    (row,) = table.to_pylist()
    matrices = {name: np.array(row[name]) for name, _ in RIG_FIELDS}
    matrices |= {name: matrices[name].reshape(3, 3) for name in ("M1", "M2", "R")}
    return Calibration(
        Rig(**matrices),
        row["focal_low_px"],
        row["focal_high_px"],
        row["focal_source"],
        np.array(row["focal_samples_px"]),
        diagnostics,
    )
