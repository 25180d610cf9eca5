"""Rendered recordings of a mouse in an arena, from above, with their bouts in a BORIS project.

`python -m wildact.demo.arena FOLDER` writes them.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildact.annotations.ethogram import Ethogram
from wildact.annotations.export import Proposal, boris_project
from wildact.annotations.intervals import intervals
from wildact.annotations.observation import Bout
from wildact.storage.atomic import write_text
from wildact.storage.spreadsheet import write_csv
from wildact.video.writing import write_video

FPS = 15
# The least and the most seconds of a bout. A wag can happen during any of the others.
_LENGTHS = {"walk": (2, 6), "spin": (1.2, 3), "groom": (3, 7), "wag": (1, 2.5)}
# Each animal's treatment, seconds, and whether it is annotated.
_ANIMALS = {
    "mouse1": ("saline", 60, True),
    "mouse2": ("drug", 60, True),
    "mouse3": ("saline", 60, True),
    "mouse4": ("drug", 60, True),
    "mouse5": ("drug", 180, False),
}
_WIDTH, _HEIGHT, _WALL = 320, 240, 52
_FINE = 16  # OpenCV draws in sixteenths of a pixel with shift=4


def script(seconds: float, seed: int, restless: bool = False) -> list[Bout]:
    rng = np.random.default_rng(seed)
    bouts = []
    turns = ["walk", "groom", "spin", *(["walk", "spin"] if restless else ["groom"])]
    for labels, pauses in ((turns, (0.6, 2.5)), (["wag"], (4, 10))):
        time, order = rng.uniform(*pauses), rng.permutation(labels).tolist()
        while (end := time + rng.uniform(*_LENGTHS[order[0]])) < seconds:
            bouts.append(Bout(round(time, 2), round(end, 2), order[0]))
            time, order = end + rng.uniform(*pauses), [*order[1:], order[0]]
    return sorted(bouts)


def film(bouts: list[Bout], seconds: float, seed: int) -> Iterator[NDArray[np.uint8]]:
    rng = np.random.default_rng(seed)
    grain = cv2.resize(rng.normal(0, 9, (60, 80)), (_WIDTH, _HEIGHT), interpolation=cv2.INTER_CUBIC)
    floor = (
        (grain[..., None] + rng.uniform(0.9, 1) * np.array([214, 200, 172]))
        .clip(0, 255)
        .astype(np.uint8)
    )
    cv2.rectangle(floor, (0, 0), (_WIDTH - 1, _HEIGHT - 1), (120, 112, 100), 14)
    middle = np.array([_WIDTH, _HEIGHT]) / 2
    place, heading = middle + rng.uniform(-40, 40, 2), rng.uniform(0, 2 * np.pi)
    spots, pace = rng.uniform(-1, 1, (26, 2)) * [15, 7], rng.uniform(0.85, 1.15)
    for time in np.arange(round(seconds * FPS)) / FPS:
        doing = {bout.label for bout in bouts if bout.start <= time < bout.end}
        if "spin" in doing:
            heading += 0.3 * pace
        if "walk" in doing:
            inward = np.arctan2(*(middle - place)[::-1]) - heading
            near_wall = (np.abs(place - middle) > middle - _WALL - 14).any()
            heading += 0.2 * np.sign(np.sin(inward)) * near_wall + rng.normal(0, 0.04)
            place = place + 3 * pace * np.array([np.cos(heading), np.sin(heading)])
            place = place.clip(_WALL - 20, 2 * middle - _WALL + 20)
        sway = np.sin(2 * np.pi * 2.5 * pace * time)
        yield _draw(
            floor.copy(), place, heading, spots, sway * ("groom" in doing), sway * ("wag" in doing)
        )


def _draw(
    picture: NDArray, place: NDArray, heading: float, spots: NDArray, nod: float, wag: float
) -> NDArray[np.uint8]:
    turn = np.array([[np.cos(heading), np.sin(heading)], [-np.sin(heading), np.cos(heading)]])

    def at(points: object) -> NDArray[np.int32]:
        return np.rint(_FINE * (np.array(points) @ turn + place)).astype(np.int32)

    def blob(centre: object, radius: float, colour: tuple[int, int, int]) -> None:
        cv2.circle(picture, at(centre).tolist(), round(_FINE * radius), colour, -1, cv2.LINE_AA, 4)

    along = np.linspace(0, 1, 8)
    tail = np.column_stack([-20 - 30 * along, (4 + 14 * wag) * along**1.5])
    cv2.polylines(picture, [at(tail)], False, (150, 96, 96), 4, cv2.LINE_AA, 4)
    for x, radius in ((-10, 12), (-2, 12.5), (7, 11)):
        blob((x, 0), radius, (66, 58, 54))
    for number, spot in enumerate(spots):
        blob(spot, 1.6, (128, 116, 106) if number % 2 else (30, 26, 24))
    head = np.array([20 - 2 * abs(nod), 6 * nod])
    for offset, radius, colour in (
        ((0, 0), 7.5, (78, 68, 62)),
        ((7, 3 * nod), 2.5, (220, 150, 150)),
    ):
        blob(head + offset, radius, colour)
    for side in (-7, 7):
        blob(head + np.array([-3, side]), 3.6, (176, 128, 124))
    return picture


def write_recordings(folder: Path) -> None:
    """rendered_mice.csv, scoring.boris and the videos."""
    scored = []
    for seed, (name, (treatment, seconds, annotated)) in enumerate(_ANIMALS.items()):
        bouts = script(seconds, seed, restless=treatment == "drug")
        write_video(folder / f"{name}.mp4", film(bouts, seconds, seed), FPS)
        truth = Ethogram.of(bouts, intervals([0, seconds]))
        scored += [Proposal(name, f"{name}.mp4", seconds, FPS, truth)] * annotated
    write_text(folder / "scoring.boris", boris_project(scored, list(_LENGTHS), (), "Rendered."))
    rows = [
        {"clip": name, "video": f"{name}.mp4", "treatment": treatment}
        for name, (treatment, *_) in _ANIMALS.items()
    ]
    write_csv(folder / "rendered_mice.csv", pa.Table.from_pylist(rows))


if __name__ == "__main__":
    write_recordings(Path(sys.argv[1]))
