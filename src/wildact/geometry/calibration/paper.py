"""The self-calibration of Hadfield, Lebeda and Bowden (ECCV 2014), section 3, from SIFT matches.

Positions are in the source's pixels, measured from the picture's centre. Matches are (N, 2, 2).
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from wildact.core.extras import require_poselib
from wildact.geometry.rig import camera_matrix

require_poselib()
import poselib  # noqa: E402

_MAX_MATCHES = 600
_MIN_INLIERS = 8
_MIN_BANDWIDTH = 0.005


def focal_samples(matches: NDArray, threshold: float, repetitions: int, seed: int) -> NDArray:
    """One focal length from each repetition that finds one (section 3.1).

    Each draws the matches afresh: with a new seed alone, RANSAC returns to the same answer.
    """
    if len(matches) < _MIN_INLIERS:
        return np.empty(0)
    random = np.random.default_rng(seed)
    samples = []
    for repetition in range(repetitions):
        drawn = matches[random.integers(len(matches), size=min(len(matches), _MAX_MATCHES))]
        _, inliers = epipolar_geometry(drawn, threshold, repetition)
        if len(inliers) >= _MIN_INLIERS:
            pair, info = poselib.estimate_shared_focal_relative_pose(
                inliers[:, 0],
                inliers[:, 1],
                ransac_opt=_ransac(threshold, repetition) | {"max_iterations": 100},
                bundle_opt={"max_iterations": 25},
            )
            if info["num_inliers"] >= _MIN_INLIERS:
                samples.append(pair.camera1.focal())
    return np.array([focal for focal in samples if 0 < focal < np.inf])


def epipolar_geometry(matches: NDArray, threshold: float, seed: int) -> tuple[NDArray, NDArray]:
    """F and its inliers, by locally optimised RANSAC with truncated Sampson error (eq. 3, 4)."""
    fundamental, info = poselib.estimate_fundamental(
        matches[:, 0], matches[:, 1], _ransac(threshold, seed)
    )
    return fundamental, matches[np.array(info["inliers"], bool)]


def mode(samples: NDArray) -> float:
    """The peak of a kernel density estimate over log f, with Silverman's bandwidth."""
    logs = np.log(samples)
    # The peak's own spread, from the densest third: the tails are long.
    starts = np.linspace(0, 2 / 3, 21)
    spread = (np.quantile(logs, starts + 1 / 3) - np.quantile(logs, starts)).min() / 0.86
    bandwidth = max(0.9 * spread * len(logs) ** -0.2, _MIN_BANDWIDTH)
    places = np.quantile(logs, np.linspace(0, 1, 201))
    density = np.exp(-(((places[:, None] - logs) / bandwidth) ** 2) / 2).sum(axis=1)
    return float(np.exp(places[density.argmax()]))


def relative_pose(fundamental: NDArray, inliers: NDArray, focal: float) -> tuple[NDArray, NDArray]:
    """R and unit T: of the essential matrix's four poses, the one with most in front (eq. 5, 6)."""
    matrix = camera_matrix(focal, 0, 0)
    left, right = np.ascontiguousarray(inliers.swapaxes(0, 1))
    _, rotation, translation, *_ = cv2.recoverPose(
        matrix.T @ fundamental @ matrix, left, right, matrix, distanceThresh=1e9
    )
    # At the mode's focal length F is not quite essential, and rounding it off tilts the rows.
    pose = poselib.CameraPose()
    pose.R, pose.t = rotation, translation.ravel()
    camera = {"model": "SIMPLE_PINHOLE", "width": 0, "height": 0, "params": [focal, 0, 0]}
    pose, _ = poselib.refine_relative_pose(left, right, pose, camera, camera)
    return np.array(pose.R), pose.t / np.linalg.norm(pose.t)


def _ransac(threshold: float, seed: int) -> dict[str, float]:
    return {
        "max_epipolar_error": threshold,
        "seed": seed,
        "min_iterations": 20,
        "max_iterations": 2000,
    }
