"""Render a shot, and give the exact truth about each of its frames."""

import itertools
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.demo.actions import POSTURES
from wildact.demo.cameras import calibration, camera_poses, pixel_rays
from wildact.demo.figure import BUILDS, PARTS, figure
from wildact.demo.hall import bystander_place, hall
from wildact.demo.rays import PLACED, meet, shade
from wildact.demo.script import Shot
from wildact.demo.solids import Solid
from wildact.demo.textures import METRES_PER_TEXEL, atlas

_LAMP = np.array([0.42, 0.76, 0.5])
_CORNERS = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
# A rotated grid within a pixel, sampled where one solid ends and another begins.
_SUBPIXELS = np.array([(-1, -3), (3, -1), (1, 3), (-3, 1)]) / 8


@dataclass(frozen=True)
class Truth:
    """What each pixel of the left view sees, in metres and in the left camera's axes.

    position: (H, W, 3); the last value is the depth.
    velocity: (H, W, 3), up to the next frame, without the camera's own motion.
    camera_motion: (4, 4), takes position + velocity into the next frame's camera.
    actor: (H, W), where the actor is seen.
    """

    position: NDArray[np.float64]
    velocity: NDArray[np.float64]
    camera_motion: NDArray[np.float64]
    actor: NDArray[np.bool_]


class Film:
    """The frames of one shot, rendered on demand and in any order."""

    def __init__(self, shot: Shot) -> None:
        self.shot = shot
        self._hall = hall(shot)
        self._ray_grids: dict[int, tuple[float, NDArray]] = {}

    def calibration(self, frame: int = 0) -> dict[str, NDArray[np.float64]]:
        """OpenCV's M1 D1 M2 D2 R T, in pixels and metres. Only a zoom changes it over time."""
        return calibration(self.shot, frame)

    def views(self, frame: int) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """The left and right (H, W, 3) RGB pictures."""
        solids = self._solids(frame)
        return self._picture(solids, frame, 0), self._picture(solids, frame, 1)

    def box(self, frame: int) -> tuple[int, int, int, int]:
        """x, y, width, height of what the left view shows of the actor."""
        met = self._look(self._solids(frame), frame)[1]
        x, y, width, height = cv2.boundingRect(self._on_actor(met).astype(np.uint8))
        return x, y, width, height

    def truth(self, frame: int) -> Truth:
        now, later = self._solids(frame), self._solids(frame + 1)
        depth, met = self._look(now, frame)
        camera, next_camera = (camera_poses(self.shot, at)[0] for at in (frame, frame + 1))
        position = np.dstack([self._rays(frame, 0)[1] * depth[..., None], depth])
        velocity = np.zeros_like(position)
        for index in range(len(self._hall), len(now)):
            step = (
                np.linalg.inv(camera) @ later[index].pose @ np.linalg.inv(now[index].pose) @ camera
            )
            points = position[met == index]
            velocity[met == index] = points @ step[:3, :3].T + step[:3, 3] - points
        return Truth(position, velocity, np.linalg.inv(next_camera) @ camera, self._on_actor(met))

    def _solids(self, frame: int) -> list[Solid]:
        """The hall's, the actor's, and then the bystander's."""
        shot = self.shot
        time = shot.tempo * frame / shot.fps
        solids = self._hall + figure(BUILDS[shot.actor], POSTURES[shot.action](time))
        if other := shot.bystander:
            place = bystander_place(shot)
            parts = figure(BUILDS[other.actor], POSTURES[other.pastime](time + shot.seed % 7))
            solids += [replace(part, pose=place @ part.pose) for part in parts]
        return solids

    def _on_actor(self, met: NDArray) -> NDArray[np.bool_]:
        return (met >= len(self._hall)) & (met < len(self._hall) + PARTS)

    def _rays(self, frame: int, view: int) -> tuple[float, NDArray]:
        """The focal length and each pixel's ray, which are kept while the lens does not zoom."""
        rig = self.calibration(frame)
        matrix, lens = rig[f"M{view + 1}"], rig[f"D{view + 1}"]
        if view not in self._ray_grids or self._ray_grids[view][0] != matrix[0, 0]:
            self._ray_grids[view] = matrix[0, 0], pixel_rays(self.shot, matrix, lens)
        return self._ray_grids[view]

    def _look(self, solids: list[Solid], frame: int) -> tuple[NDArray, NDArray]:
        """(H, W) depth, and index of the solid, at each pixel of the left view."""
        rays = self._rays(frame, 0)[1]
        depth, met = _cast(rays.reshape(-1, 2), _place(solids, camera_poses(self.shot, frame)[0]))
        return depth.reshape(rays.shape[:2]), met.reshape(rays.shape[:2])

    def _picture(self, solids: list[Solid], frame: int, view: int) -> NDArray[np.uint8]:
        focal, grid = self._rays(frame, view)
        placed = _place(solids, camera_poses(self.shot, frame)[view])
        shadows = _shadows(self._hall + solids[len(self._hall) :: PARTS])

        def colours(rays: NDArray) -> tuple[NDArray, NDArray]:
            depth, met = _cast(rays, placed)
            colour = np.empty((len(rays), 3), np.uint8)
            shade(rays, placed, depth, met, atlas(), METRES_PER_TEXEL, shadows, focal, colour)
            return colour, met

        rays = grid.reshape(-1, 2)
        picture, met = colours(rays)
        cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
        outlines = cv2.morphologyEx(met.reshape(grid.shape[:2]), cv2.MORPH_GRADIENT, cross)
        edges = np.flatnonzero(outlines)
        samples = colours((rays[edges, None] + _SUBPIXELS / focal).reshape(-1, 2))[0]
        picture[edges] = samples.reshape(-1, len(_SUBPIXELS), 3).mean(axis=1)
        return picture.reshape(*grid.shape[:2], 3)


def _cast(rays: NDArray, placed: NDArray) -> tuple[NDArray, NDArray]:
    depth, met = np.empty(len(rays)), np.zeros(len(rays), np.uint8)
    meet(rays, placed, depth, met)
    return depth, met


def _place(solids: list[Solid], camera: NDArray) -> NDArray:
    placed = np.zeros(len(solids), PLACED)
    for name in ("shape", "texture", "reach", "colour"):
        placed[name] = [getattr(solid, name) for solid in solids]
    poses = np.array([solid.pose for solid in solids])
    to_camera = np.linalg.inv(camera) @ poses
    placed["to_solid"] = np.linalg.inv(to_camera)[:, :3]
    placed["light"] = _LAMP @ poses[:, :3, :3]
    corners = (
        to_camera[:, :3, :3] @ (placed["reach"][:, :, None] * _CORNERS.T) + to_camera[:, :3, 3:]
    )
    seen = corners[:, :2] / corners[:, 2:]
    placed["bounds"] = np.hstack([seen.min(axis=2), seen.max(axis=2)])
    placed["bounds"][(corners[:, 2] <= 0).any(axis=1)] = (-1e9, -1e9, 1e9, 1e9)
    return placed


def _shadows(solids: list[Solid]) -> NDArray:
    """(N, 3) discs of x, z, radius in the hall's axes, under each solid after the hall itself."""
    to_hall = np.linalg.inv(solids[0].pose)
    centres = np.array([(to_hall @ solid.pose)[[0, 2], 3] for solid in solids[1:]])
    return np.column_stack([centres, [0.35 + 1.5 * solid.reach[0] for solid in solids[1:]]])
