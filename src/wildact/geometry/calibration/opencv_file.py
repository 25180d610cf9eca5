"""A user's stereo calibration, from cv2.FileStorage. All that it states is used or refused."""

import re
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.errors import ClipRejected
from wildact.geometry.rig import Rig

_DISTORTION_LENGTHS = (4, 5, 8, 12, 14)
# In lower case and without underscores, as OpenCV's samples and its users name them.
_NAMES = {
    "M1": ("m1", "k1", "cameramatrix1", "kleft", "cameramatrixleft"),
    "D1": ("d1", "distcoeffs1", "dleft", "distcoeffsleft"),
    "M2": ("m2", "k2", "cameramatrix2", "kright", "cameramatrixright"),
    "D2": ("d2", "distcoeffs2", "dright", "distcoeffsright"),
    "R": ("r",),
    "T": ("t",),
}
_OTHER_LENS = re.compile(
    r"fisheye|equidistant|equirect|kannala|omni|sphere|^xi\d?$|^(mei|fov|ucm)$"
)
_PINHOLE_LENS = re.compile(r"plumb|radtan|radial|rational|brown|opencv|standard")
_MOST_SKEW = 1e-3

type Nodes = dict[str, cv2.FileNode]


def read_opencv_rig(path: Path | str, width: int, height: int) -> Rig:
    """The rig for views of this size. R may be a rotation vector."""
    try:
        storage = cv2.FileStorage()
        text = Path(path).read_text(encoding="utf-8-sig")
        storage.open(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        keys = storage.root().keys() if storage.root().isMap() else ()
        nodes = {key.lower().replace("_", ""): storage.getNode(key) for key in keys}
        entries = {name: _entry(nodes, name) for name in _NAMES}
        _check_lens(nodes, entries)
        scaling = _scaling(nodes, width, height)
        return Rig(
            scaling @ _camera(entries, "M1"),
            _distortion(entries, "D1"),
            scaling @ _camera(entries, "M2"),
            _distortion(entries, "D2"),
            _rotation(entries["R"]),
            _translation(entries["T"]),
        )
    except OSError as error:
        cause = f"it cannot be read ({error.strerror})"
    except cv2.error, UnicodeDecodeError:
        cause = "it is not an OpenCV YAML, XML or JSON file"
    except _BadEntry as error:
        cause = str(error)
    raise ClipRejected(
        f"the calibration {path} is unusable: {cause}. "
        "Write M1, D1, M2, D2, R and T with cv2.FileStorage"
    )


class _BadEntry(Exception):
    pass


def _check_lens(nodes: Nodes, entries: dict[str, NDArray]) -> None:
    models = [n.string().lower() for key, n in nodes.items() if re.search("model|type|lens", key)]
    flags = [key for key, node in nodes.items() if not node.isInt() or node.real()]
    if other := next(filter(_OTHER_LENS.search, [*models, *flags]), None):
        raise _BadEntry(
            f"its lens is of a fisheye or omnidirectional model ({other}), and only the pinhole "
            "model is read. Undistort both views first"
        )
    four = any(entries[name].size == 4 and entries[name].any() for name in ("D1", "D2"))
    if four and not any(map(_PINHOLE_LENS.search, models)):
        raise _BadEntry(
            "four coefficients of distortion are what a fisheye calibration gives, which is not "
            "read. If they are k1, k2, p1 and p2, add a fifth of 0"
        )


def _scaling(nodes: Nodes, width: int, height: int) -> NDArray[np.float64]:
    """From the pixels of the size that the file states, if it states one."""
    stated = [width, height]
    for prefix in ("", "image"):
        if f"{prefix}width" in nodes and f"{prefix}height" in nodes:
            stated = [int(nodes[prefix + side].real()) for side in ("width", "height")]
        if (size := nodes.get(f"{prefix}size")) is not None and (size.isSeq() or size.isMap()):
            sides = size.mat().ravel() if size.isMap() else [size.at(n).real() for n in (0, 1)]
            stated = [int(side) for side in sides[:2]]
    if min(stated) < 1 or abs(width * stated[1] / (height * stated[0]) - 1) > 0.01:
        raise _BadEntry(f"it is for {stated[0]}×{stated[1]} pixels, and a view is {width}×{height}")
    x, y = width / stated[0], height / stated[1]
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def _entry(nodes: Nodes, name: str) -> NDArray[np.float64]:
    found = (nodes[key] for key in _NAMES[name] if key in nodes and nodes[key].isMap())
    matrix = next((node.mat() for node in found), None)
    if matrix is None:
        raise _BadEntry(f"it has no matrix {name}")
    if not np.isfinite(matrix).all():
        raise _BadEntry(f"{name} is not finite")
    return np.asarray(matrix, np.float64)


def _camera(entries: dict[str, NDArray], name: str) -> NDArray[np.float64]:
    matrix = entries[name]
    if matrix.shape != (3, 3) or min(matrix[0, 0], matrix[1, 1]) <= 0 or matrix[2, :2].any():
        raise _BadEntry(f"{name} is not a 3×3 camera matrix with positive focal lengths")
    if abs(matrix[0, 1]) > _MOST_SKEW * matrix[0, 0]:
        raise _BadEntry(f"{name} has a skew, which OpenCV's rectification leaves out")
    return matrix


def _distortion(entries: dict[str, NDArray], name: str) -> NDArray[np.float64]:
    coefficients = entries[name].ravel()
    if len(coefficients) not in _DISTORTION_LENGTHS:
        raise _BadEntry(f"{name} has {len(coefficients)} coefficients, not 4, 5, 8, 12 or 14")
    return coefficients


def _rotation(matrix: NDArray) -> NDArray[np.float64]:
    if matrix.size == 3:
        return np.asarray(cv2.Rodrigues(matrix.ravel())[0], np.float64)
    orthonormal = matrix.shape == (3, 3) and np.allclose(matrix @ matrix.T, np.eye(3), atol=1e-2)
    if not orthonormal or np.linalg.det(matrix) < 0:
        raise _BadEntry("R is not a rotation")
    return matrix


def _translation(vector: NDArray) -> NDArray[np.float64]:
    if vector.size != 3 or not vector.any():
        raise _BadEntry("T is not three numbers with some length")
    return vector.ravel()
