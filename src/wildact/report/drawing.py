"""Boxes and captions on video frames."""

import cv2
import numpy as np
from numpy.typing import NDArray

type Colour = tuple[int, int, int]

RIGHT: Colour = (20, 225, 90)
WRONG: Colour = (255, 40, 40)
UNLABELLED: Colour = (255, 255, 255)
PALETTE = ("#2563a8", "#e08a1e", "#2e9668", "#c8453c", "#8662b8", "#8a6248", "#d272b0", "#22a7bd")
INK: Colour = (16, 20, 24)


def verdict_colour(label: str | None, predicted: str) -> Colour:
    if label is None:
        return UNLABELLED
    return RIGHT if label == predicted else WRONG


def draw_box(picture: NDArray[np.uint8], box: NDArray, colour: Colour, thin: bool = False) -> None:
    """Outline x, y, width, height on an RGB picture, in place. NaN means that there is no box."""
    if np.isnan(box).any():
        return
    thickness = 1 if thin else max(3, min(picture.shape[:2]) // 120)
    last = np.array(picture.shape[1::-1]) - 1
    start, end = np.rint([box[:2], box[:2] + box[2:] - 1]).clip(0, last).astype(int).tolist()
    cv2.rectangle(picture, start, end, colour, thickness)


def draw_caption(picture: NDArray[np.uint8], text: str, colour: Colour) -> None:
    """Write in the top left corner of an RGB picture, in place."""
    font, size = cv2.FontFace("sans"), max(12, min(picture.shape[:2]) // 16)
    origin = (size // 2, size * 6 // 5)
    _, _, width, _ = cv2.getTextSize((0, 0), text, origin, font, size)
    picture[: size * 7 // 4, : width + size] = INK
    cv2.putText(picture, text, origin, colour, font, size)
