"""Two cameras, in OpenCV's terms and the source's pixels."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.errors import ClipRejected

# The photographer's "normal lens", in the middle of what people film with.
GENERIC_FOCAL_IN_DIAGONALS = 1.0

_DISTORTION_LENGTHS = (4, 5, 8, 12, 14)


@dataclass(frozen=True, eq=False)
class Rig:
    """A point X in the left camera is R X + T in the right one.

    M1, M2: (3, 3) camera matrices of the left and right views.
    D1, D2: OpenCV's distortion coefficients, 4 to 14 of them.
    R: (3, 3). T: (3,), whose unit is that of all depths.
    """

    M1: NDArray[np.float64]
    D1: NDArray[np.float64]
    M2: NDArray[np.float64]
    D2: NDArray[np.float64]
    R: NDArray[np.float64]
    T: NDArray[np.float64]

    @property
    def focal_px(self) -> float:
        return float(self.M1[0, 0])

    @property
    def right_centre(self) -> NDArray[np.float64]:
        """(3,): where the right camera is, in the left camera's axes."""
        return -self.R.T @ self.T


def camera_matrix(focal: float, x: float, y: float) -> NDArray[np.float64]:
    return np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]], np.float64)


def generic_rig(width: float, height: float) -> Rig:
    """Parallel cameras one unit apart, with one field of view for every clip."""
    focal = GENERIC_FOCAL_IN_DIAGONALS * float(np.hypot(width, height))
    matrix = camera_matrix(focal, (width - 1) / 2, (height - 1) / 2)
    return Rig(matrix, np.zeros(5), matrix, np.zeros(5), np.eye(3), np.array([-1.0, 0, 0]))


def read_opencv_rig(path: Path | str) -> Rig:
    """Read `M1 D1 M2 D2 R T` as cv2.FileStorage writes them. R may be a rotation vector."""
    try:
        storage = cv2.FileStorage()
        text = Path(path).read_text(encoding="utf-8-sig")
        storage.open(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        entries = {name: _entry(storage, name) for name in ("M1", "D1", "M2", "D2", "R", "T")}
        return Rig(
            _camera(entries, "M1"),
            _distortion(entries, "D1"),
            _camera(entries, "M2"),
            _distortion(entries, "D2"),
            _rotation(entries["R"]),
            _translation(entries["T"]),
        )
    except OSError as error:
        cause = f"it cannot be read ({error.strerror})"
    except (cv2.error, UnicodeDecodeError):
        cause = "it is not an OpenCV YAML, XML or JSON file"
    except _BadEntry as error:
        cause = str(error)
    raise ClipRejected(
        f"the calibration {path} is unusable: {cause}. "
        "Write M1, D1, M2, D2, R and T with cv2.FileStorage"
    )


class _BadEntry(Exception):
    pass


def _entry(storage: cv2.FileStorage, name: str) -> NDArray[np.float64]:
    node = storage.getNode(name)
    matrix = node.mat() if node.isMap() else None
    if matrix is None:
        raise _BadEntry(f"it has no matrix {name}")
    if not np.isfinite(matrix).all():
        raise _BadEntry(f"{name} is not finite")
    return np.asarray(matrix, np.float64)


def _camera(entries: dict[str, NDArray], name: str) -> NDArray[np.float64]:
    matrix = entries[name]
    if matrix.shape != (3, 3) or min(matrix[0, 0], matrix[1, 1]) <= 0 or matrix[2, :2].any():
        raise _BadEntry(f"{name} is not a 3×3 camera matrix with positive focal lengths")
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
