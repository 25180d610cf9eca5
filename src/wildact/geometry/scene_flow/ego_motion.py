"""The rig's motion between two frames, from corners whose depth is known."""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.extras import require_poselib
from wildact.geometry.scene_flow.lattice import Lattice, transform
from wildact.geometry.scene_flow.views import RectifiedView

require_poselib()
import poselib  # noqa: E402

# One corner is taken from each cell, so that the background outvotes a well-textured actor.
_CELLS = 120
_MIN_CORNERS = 12
_INLIER_PX = 1.0
_LEVELS = 3
_WELL_TRACKED = 0.75


def camera_motion(view: RectifiedView, following: RectifiedView) -> NDArray[np.float64]:
    """(4, 4), from this frame's left camera to the next one's. No motion, if too little is seen."""
    lattice, nodes = view.lattice, _corners(view)
    points = np.column_stack([lattice.pixels[nodes], view.parallax[nodes]])
    if len(points) < _MIN_CORNERS:
        return np.eye(4)
    motion, inliers = _pose(lattice, points, _track(view, following, points, points, _LEVELS))
    if inliers < _WELL_TRACKED * len(points):
        # Fast, near corners are lost from a standing start, and they fix the translation best.
        expected = transform(lattice.warp(motion), points)
        second, more = _pose(lattice, points, _track(view, following, points, expected, 1))
        return second if more > inliers else motion
    return motion


def _track(
    view: RectifiedView, following: RectifiedView, points: NDArray, guess: NDArray, levels: int
) -> NDArray:
    """(N, 2) rectified pixels in the next frame; NaN where a corner is lost."""
    step = view.lattice.step
    end, found, _ = cv2.calcOpticalFlowPyrLK(
        view.coarse,
        following.coarse,
        points[:, :2] / step,
        guess[:, :2] / step,
        winSize=(8, 8),
        maxLevel=levels,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return np.where(found, end * step, np.nan).astype(np.float64)


def _pose(lattice: Lattice, points: NDArray, ends: NDArray) -> tuple[NDArray[np.float64], int]:
    """The motion that most corners agree on, and how many do."""
    r, found = lattice.rectification, np.isfinite(ends[:, 0])
    motion, unit = np.eye(4), abs(r.baseline)
    if found.sum() < _MIN_CORNERS:
        return motion, 0
    estimate, report = poselib.estimate_absolute_pose(
        ends[found],
        lattice.positions(points[found].astype(np.float64)) @ r.rotation / unit,
        poselib.Camera("PINHOLE", [r.fx, r.fy, r.cx, r.cy], r.width, r.height),
        {"max_reproj_error": _INLIER_PX, "min_iterations": 15, "max_iterations": 500},
        {"loss_scale": _INLIER_PX / 4, "max_iterations": 10},
    )
    if report["num_inliers"] < _MIN_CORNERS:
        return motion, 0
    motion[:3, :3] = r.rotation @ estimate.R @ r.rotation.T
    motion[:3, 3] = r.rotation @ estimate.t * unit
    return motion, report["num_inliers"]


def _corners(view: RectifiedView) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Rows and columns of the best matched corner in each cell that has one."""
    strength = cv2.cornerMinEigenVal(view.coarse, 3) * view.matched
    side = max(round(np.sqrt(strength.size / _CELLS)), 2)
    down, across = strength.shape[0] // side, strength.shape[1] // side
    blocks = strength[: down * side, : across * side].reshape(down, side, across, side)
    cells = blocks.transpose(0, 2, 1, 3).reshape(down, across, side * side)
    row, column = np.nonzero(cells.max(axis=2) > 1e-5)
    best = cells.argmax(axis=2)[row, column]
    return row * side + best // side, column * side + best % side
