"""Two cameras, in OpenCV's terms and the source's pixels."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# The photographer's "normal lens", in the middle of what people film with.
GENERIC_FOCAL_IN_DIAGONALS = 1.0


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
