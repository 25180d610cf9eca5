"""Procedural textures with detail at every scale, so that matching works at any picture size."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

WALL, FLOOR, CLOTH, STONE, SKIN = range(5)
SIZE = 1024
LEVELS = 8
METRES_PER_TEXEL = np.array([0.014, 0.014, 0.005, 0.008, 0.005])

_PANELS = np.array([(222, 218, 208), (196, 204, 210), (168, 186, 196), (208, 200, 184)])
_HOLDS = np.array([(196, 96, 72), (226, 176, 70), (66, 122, 150), (72, 80, 96), (104, 146, 116)])


@cache
def atlas() -> NDArray[np.uint8]:
    """(textures, 2 SIZE, SIZE, 3). Each level of a texture's pyramid lies under the one before."""
    chance = np.random.default_rng(0)
    stacked = np.zeros((len(METRES_PER_TEXEL), 2 * SIZE, SIZE, 3), np.uint8)
    painters = (_climbing_wall, _planks, _cloth, _stone, _skin)
    for pyramid, paint in zip(stacked, painters, strict=True):
        image = cv2.GaussianBlur(np.clip(paint(chance), 0, 255).astype(np.uint8), (0, 0), 0.7)
        for _ in range(LEVELS):
            top = 2 * (SIZE - len(image))
            pyramid[top : top + len(image), : len(image)] = image
            image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return stacked


def _grain(chance: np.random.Generator, strength: float, cells: tuple[int, ...]) -> NDArray:
    """(SIZE, SIZE, 1) smooth noise around 1, with one octave for each cell size in texels."""
    total = np.zeros((SIZE, SIZE), np.float32)
    for cell in cells:
        coarse = chance.standard_normal((SIZE // cell, SIZE // cell), np.float32)
        total += cv2.resize(coarse, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)
    return (1 + total * (strength / len(cells) ** 0.5))[..., None]


def _scatter(
    image: NDArray, chance: np.random.Generator, count: int, radii: tuple, palette: NDArray
) -> None:
    """Paint irregular polygons, whose corners make good key points."""
    angles = np.linspace(0, 2 * np.pi, 5, endpoint=False) + chance.uniform(0, 6, (count, 1))
    smallest, largest = np.log(radii)
    sizes = np.exp(chance.uniform(smallest, largest, (count, 1)))
    lengths = sizes * chance.uniform(0.5, 1.3, (count, 5))
    corners = lengths[..., None] * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    corners += chance.uniform(0, SIZE, (count, 1, 2))
    for polygon, colour in zip(
        corners.astype(np.int32), chance.choice(palette, count), strict=True
    ):
        cv2.fillPoly(image, [polygon], colour.tolist(), cv2.LINE_AA)


def _climbing_wall(chance: np.random.Generator) -> NDArray:
    image = np.full((SIZE, SIZE, 3), _PANELS[0], np.uint8)
    _scatter(image, chance, 120, (50, 160), _PANELS)
    _scatter(image, chance, 1500, (3, 13), _HOLDS)
    return image * _grain(chance, 0.07, (3, 6, 12))


def _planks(chance: np.random.Generator) -> NDArray:
    image = np.empty((SIZE, SIZE, 3), np.float32)
    for top in range(0, SIZE, 16):
        plank = np.cumsum(chance.random(SIZE) < 1 / 50)
        tones = chance.uniform(0.78, 1.12, plank[-1] + 1)
        image[top : top + 16] = tones[plank, None] * (200, 164, 120)
    return image * _grain(chance, 0.11, (3, 6, 12))


def _cloth(chance: np.random.Generator) -> NDArray:
    return np.full(3, 190, np.float32) * _grain(chance, 0.2, (5, 10, 20))


def _stone(chance: np.random.Generator) -> NDArray:
    image = np.full((SIZE, SIZE, 3), 205, np.uint8)
    _scatter(image, chance, 2200, (4, 14), np.repeat([[120], [160], [250]], 3, axis=1))
    return image * _grain(chance, 0.08, (4, 8, 16))


def _skin(chance: np.random.Generator) -> NDArray:
    return np.full(3, 190, np.float32) * _grain(chance, 0.04, (8,))
