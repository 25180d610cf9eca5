"""Any pose file, read as it was saved."""

import pickle
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from wildact.core.errors import ClipRejected
from wildact.dataset.signature import file_state
from wildact.poses.tracks import PoseTracks


def read_poses(path: str) -> PoseTracks:
    """Its parts are in the order of their names. Raises `ClipRejected`, without the file's name."""
    return _read(path, ascii(file_state(path)))


# The clips and chunks of one file follow each other in a batch.
@lru_cache(maxsize=1)
def _read(path: str, _state: str) -> PoseTracks:
    try:
        tracks = _as_saved(path)
    except MemoryError:
        raise
    except (
        pa.ArrowException,
        pickle.PickleError,
        OSError,
        LookupError,
        ValueError,
        TypeError,
    ) as error:
        if getattr(error, "errno", None):
            raise
        raise ClipRejected(f"cannot be read as DeepLabCut's or SLEAP's: {error}") from None
    order = np.argsort(tracks.parts, kind="stable")
    points, confidences = tracks.points[:, :, order], tracks.confidences[:, :, order]
    # Some tools write zeros for a part that they did not find.
    points[~np.isfinite(points).all(axis=-1) | ~points.any(axis=-1)] = np.nan
    found = ~np.isnan(points[..., 0])
    if not found.any():
        raise ClipRejected("holds no pose")
    confidences = np.nan_to_num(confidences, nan=1).clip(0, 1) * found
    return PoseTracks(tracks.names, sorted(tracks.parts), points, confidences)


def _as_saved(path: str) -> PoseTracks:
    # Jobs without poses should not wait for these.
    import h5py

    from wildact.poses import deeplabcut, sleap

    if path.lower().endswith(".csv"):
        return deeplabcut.read_csv(Path(path))
    with h5py.File(path, locking=False) as file:
        if "node_names" in file:
            return sleap.read_analysis(file)
        if "instances" in file:
            return sleap.read_predictions(file)
        for group in file.values():
            if "pandas_type" in group.attrs:
                return deeplabcut.read_hdf(group)
    raise ClipRejected("is neither DeepLabCut's nor SLEAP's")
