"""Rendered animals whose every position is known, as poses and as pictures."""

import csv

import cv2
import numpy as np
from support.videos import texture

PARTS = ["nose", "left_ear", "right_ear", "body", "tail_base"]
SHAPE = np.array([16, 8 - 6j, 8 + 6j, -8, -24])
FPS = 15


def walk(count, seed, turn=0.0, speed=2.0, start=100 + 100j):
    """(T,) complex places and headings. `turn` and `speed` are for each frame, or for all."""
    rng = np.random.default_rng(seed)
    headings = rng.uniform(0, 2 * np.pi) + np.cumsum(turn + rng.normal(0, 0.02, count))
    return start + np.cumsum(speed * np.exp(1j * headings)), headings


def poses(*walks):
    """(S, T, K, 2)"""
    points = np.array([at[:, None] + SHAPE * np.exp(1j * facing)[:, None] for at, facing in walks])
    return np.stack([points.real, points.imag], axis=-1).round(2)


def write_deeplabcut(path, points, names=None, confidences=0.9, parts=PARTS, delimiter=","):
    """Without `names`, in the layout for one animal."""
    values = np.concatenate([points, np.broadcast_to(confidences, points.shape[:3])[..., None]], 3)
    columns = [(n, p, c) for n in names or [""] for p in parts for c in ("x", "y", "likelihood")]
    header = [
        [title, *cells]
        for title, cells in zip(
            ("individuals", "bodyparts", "coords"), zip(*columns, strict=True), strict=True
        )
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerows([["scorer", *["DLC_net"] * len(columns)], *header[not names :]])
        for frame, row in enumerate(values.swapaxes(0, 1).reshape(points.shape[1], -1).tolist()):
            writer.writerow([frame, *("" if np.isnan(cell) else cell for cell in row)])
    return path


def film(*walks, size=(200, 200), colour=20, length=14, seed=0):
    """(T, H, W, 3) pictures of ellipses on a floor. An animal at NaN has left."""
    floor = texture(*size, seed, grain=20) // 4 + 110
    frames = np.repeat(floor[None], len(walks[0][0]), axis=0)
    for places, headings in walks:
        for frame, at, facing in zip(frames, places, headings, strict=True):
            if not np.isnan(at):
                outline = ((at.real, at.imag), (2 * length, length), np.degrees(facing))
                cv2.ellipse(frame, outline, (colour,) * 3, -1, cv2.LINE_AA)
    return frames
