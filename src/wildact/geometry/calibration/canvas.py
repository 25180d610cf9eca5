"""Between the source's pixels and the coordinates that the rig is fitted in."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wildact.core.features import Extent
from wildact.geometry.calibration import model
from wildact.geometry.calibration.segment import Segment
from wildact.geometry.calibration.tracking import CornerTracks
from wildact.geometry.rig import Rig, camera_matrix


@dataclass(frozen=True)
class Canvas:
    """Half diagonals from the picture's centre. `vertical` swaps x and y, for stacked cameras."""

    extent: Extent
    vertical: bool = False

    @property
    def centre(self) -> NDArray[np.float64]:
        extent = self.extent
        return np.array([extent.x + (extent.width - 1) / 2, extent.y + (extent.height - 1) / 2])

    @property
    def unit(self) -> float:
        return float(np.hypot(self.extent.width, self.extent.height) / 2)

    def segment(self, tracks: CornerTracks, rig: NDArray) -> Segment:
        """The tracks, with a still camera and each point about where its first pair puts it."""
        places = ((tracks.points - self.centre) / self.unit)[..., self._axes[:2]]
        precision = (self.unit / tracks.error)[..., self._axes[:2]]
        origins = rig[model.CENTRE] + [[0], [1]] * rig[model.SHIFT]
        left, right = model.undistort(places[0] - origins, rig[model.DISTORTION]).swapaxes(0, 1)
        focal = np.exp(rig[model.LOG_FOCAL])
        rays = np.column_stack([right, np.full(len(right), focal)]) @ model.relative_pose(rig)[0]
        disparity = left[:, 0] - focal * rays[:, 0] / rays[:, 2]
        return Segment(
            seen=np.ascontiguousarray(places.transpose(2, 3, 0, 1)),
            precision=np.ascontiguousarray(precision.transpose(2, 3, 0, 1)),
            poses=np.zeros((len(places), model.POSE_SIZE)),
            points=np.vstack([left.T, disparity]),
            noise=np.ones((len(places), 1)),
        )

    def rig(self, parameters: NDArray, swapped: bool) -> Rig:
        """In source pixels and baselines. `swapped` puts the right camera on the left."""
        rotation, translation = model.relative_pose(parameters)
        translation *= (-1 if swapped else 1) / np.linalg.norm(translation)
        cameras = []
        for view in (0, 1):
            focal = np.exp(parameters[model.LOG_FOCAL] + view * parameters[model.LOG_FOCAL_RATIO])
            centre = (parameters[model.CENTRE] + view * parameters[model.SHIFT])[self._axes[:2]]
            decentring = parameters[model.DECENTRING[view]][self._axes[:2]]
            cameras.append(camera_matrix(focal * self.unit, *(self.centre + centre * self.unit)))
            cameras.append(_opencv_distortion(parameters, decentring, focal))
        left, left_lens, right, right_lens = cameras
        return Rig(
            left,
            left_lens,
            right,
            right_lens,
            rotation[self._axes][:, self._axes],
            translation[self._axes],
        )

    @property
    def _axes(self) -> list[int]:
        return [1, 0, 2] if self.vertical else [0, 1, 2]


def _opencv_distortion(
    parameters: NDArray, decentring: NDArray, focal: float
) -> NDArray[np.float64]:
    """The lens in OpenCV's rational form, (1 + k1 r² + k2 r⁴ + k3 r⁶) / (1 + k4 r²)."""
    distortion = parameters[model.DISTORTION]
    p2, p1 = decentring * focal
    if not distortion:
        return np.array([0, 0, p1, p2, 0])
    corner = model.undistort(np.array([1.0, 0]), max(distortion, -0.6))[0]
    squared = np.linspace(0, 1.1 * corner, 50) ** 2
    pole = max(-2 * distortion, 0)
    wanted = model.lens_gain(parameters, squared)[0] * (1 + pole * squared) - 1
    powers = np.arange(1, 4)
    k1, k2, k3 = np.linalg.lstsq(squared[:, None] ** powers, wanted)[0] * focal ** (2 * powers)
    return np.array([k1, k2, p1, p2, k3, pole * focal**2, 0, 0])
