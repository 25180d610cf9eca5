"""The rig's motion between two frames, from corners whose depth is known."""

import cv2
import numpy as np
import poselib
from numpy.typing import NDArray

from wildact.geometry.scene_flow.views import View

# One corner is taken from each cell, so that the background outvotes a well-textured actor.
_CELLS = 120
_MIN_CORNERS = 12
_INLIER_PX = 1.0


def camera_motion(view: View, following: View) -> NDArray[np.float64]:
    """(4, 4), from this frame's left camera to the next one's. No motion, if too little is seen."""
    lattice, step = view.lattice, view.lattice.step
    nodes = _corners(view)
    if len(nodes[0]) < _MIN_CORNERS:
        return np.eye(4)
    start = lattice.pixels[nodes]
    end, found, _ = cv2.calcOpticalFlowPyrLK(
        view.coarse, following.coarse, start / step, None, winSize=(8, 8), maxLevel=3
    )
    found = found.ravel().astype(bool)
    points = np.column_stack([start, view.parallax[nodes]]).astype(np.float64)
    r = lattice.rectification
    camera = {
        "model": "PINHOLE",
        "width": r.width,
        "height": r.height,
        "params": [r.fx, r.fy, r.cx, r.cy],
    }
    unit = abs(r.baseline)
    estimate, report = poselib.estimate_absolute_pose(
        end[found].astype(np.float64) * step,
        lattice.positions(points[found]) @ r.rotation / unit,
        camera,
        {"max_reproj_error": _INLIER_PX, "min_iterations": 15, "max_iterations": 300},
        {"loss_scale": _INLIER_PX / 4, "max_iterations": 10},
    )
    motion = np.eye(4)
    if report["num_inliers"] >= _MIN_CORNERS:
        motion[:3, :3] = r.rotation @ estimate.R @ r.rotation.T
        motion[:3, 3] = r.rotation @ estimate.t * unit
    return motion


def _corners(view: View) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Rows and columns of the best matched corner in each cell that has one."""
    strength = cv2.cornerMinEigenVal(view.coarse, 3) * view.matched
    side = max(round(np.sqrt(strength.size / _CELLS)), 2)
    down, across = strength.shape[0] // side, strength.shape[1] // side
    cells = strength[: down * side, : across * side].reshape(down, side, across, side)
    cells = cells.transpose(0, 2, 1, 3).reshape(down, across, side * side)
    row, column = np.nonzero(cells.max(axis=2) > 1e-5)
    best = cells.argmax(axis=2)[row, column]
    return row * side + best // side, column * side + best % side
