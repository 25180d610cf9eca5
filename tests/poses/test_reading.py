"""The files in saved/ hold `expected()`, as pandas and sleap-io wrote it."""

import pickle
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from support.animals import PARTS, poses, walk, write_deeplabcut

from wildact.core.errors import ClipRejected
from wildact.poses.reading import read_poses

SAVED = Path(__file__).parent / "saved"
ORDER = np.argsort(PARTS)


def expected():
    points = np.arange(2 * 6 * 5 * 2, dtype=float).reshape(2, 6, 5, 2) + 1
    points[1, 2], points[0, 4, 1] = np.nan, np.nan
    return points


@pytest.mark.parametrize("name", ["fixed.h5", "table.h5", "two.analysis.h5", "two.slp"])
def test_each_format_gives_the_same_poses(name):
    tracks = read_poses(str(SAVED / name))
    assert (tracks.names, tracks.parts) == (["a", "b"], sorted(PARTS))
    np.testing.assert_array_equal(tracks.points, expected()[:, :, ORDER])
    np.testing.assert_allclose(tracks.confidences, 0.75 * ~np.isnan(tracks.points[..., 0]))


@pytest.mark.parametrize("names", [None, ["a", "b"]])
@pytest.mark.parametrize("saved_as", ["plain", "european", "zeros"])
def test_a_table_as_people_save_it(tmp_path, names, saved_as):
    points = expected()[: len(names or "a")] + 0.5
    written = np.nan_to_num(points) if saved_as == "zeros" else points
    path = write_deeplabcut(
        tmp_path / "p.csv", written, names, delimiter=",;"[saved_as == "european"]
    )
    if saved_as == "european":
        path.write_text(path.read_text().replace(".", ","), encoding="utf-8-sig")
    np.testing.assert_array_equal(read_poses(str(path)).points, points[:, :, ORDER])


def test_landmarks_are_no_animal(tmp_path):
    path = write_deeplabcut(tmp_path / "p.csv", expected(), ["mouse", "single"])
    assert read_poses(str(path)).names == ["mouse"]


def test_sleaps_broken_tracks_are_joined(tmp_path):
    whole = poses(walk(30, 0), walk(30, 1, start=400 + 100j))
    pieces = np.full((4, *whole.shape[1:]), np.nan)
    pieces[0, :10], pieces[1, :12] = whole[0, :10], whole[1, :12]
    pieces[2, 14:], pieces[3, 15:] = whole[1, 14:], whole[0, 15:]
    with h5py.File(tmp_path / "p.h5", "w") as file:
        file["tracks"], file["point_scores"] = pieces.transpose(0, 3, 2, 1), np.ones((4, 5, 30))
        file["node_names"], file["track_names"] = PARTS, [f"track_{n}" for n in range(4)]
    tracks = read_poses(str(tmp_path / "p.h5"))
    assert tracks.names == ["track_0", "track_1"]
    np.testing.assert_allclose(tracks.points[:, 15:], whole[:, 15:, ORDER], atol=0.01)


def test_a_file_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    path = shutil.copy(SAVED / "table.h5", tmp_path)
    with h5py.File(path, "a") as file:
        file["df_with_missing"].attrs["non_index_axes"] = np.bytes_(pickle.dumps(Trap(), 0))
    with pytest.raises(ClipRejected, match="plain text"):
        read_poses(path)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("name", ["p.csv", "fixed.h5", "two.analysis.h5", "two.slp"])
def test_a_file_that_is_cut_anywhere_is_read_or_rejected(tmp_path, name):
    whole = (
        write_deeplabcut(tmp_path / name, poses(walk(9, 0))) if name == "p.csv" else SAVED / name
    )
    data, rejected = whole.read_bytes(), 0
    for cut in np.linspace(0, len(data) - 1, 25).astype(int):
        (path := tmp_path / f"{cut}{name}").write_bytes(data[:cut])
        try:
            assert read_poses(str(path)).points.shape[2:] == (5, 2)
        except ClipRejected:
            rejected += 1
    assert rejected > 10
