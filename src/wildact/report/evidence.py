"""Clips to look at: where the evidence was, and which regions it was chosen from."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from wildact.core.errors import ClipRejected
from wildact.report.content import Gallery, Group, Picture, counted
from wildact.report.drawing import draw_box, verdict_colour
from wildact.report.findings import ClipFiles
from wildact.report.pictures import footage_of, moving_picture, still_picture, webp
from wildact.report.results import Result, featured
from wildact.storage.regions import read_regions

# Decoding is most of a report's time and pictures most of its size, so each gallery has a limit.
_MOST_CLASSES, _FEW_CLASSES = 128, 6
_FULL_SIZE_PICTURES = 40  # a gallery with more makes each smaller
_MOST_MISTAKES = _MOST_UNLABELLED = 8
_COMPARED_CLIPS, _COMPARED_EXPERIMENTS = 4, 4
_CANDIDATE_CLIPS, _CANDIDATE_KINDS, _CANDIDATE_BOXES = 3, 3, 24
_LIKELIEST, _LESS_LIKELY = (255, 214, 64), (190, 230, 255)

type Clips = Mapping[str, ClipFiles]


@dataclass(frozen=True)
class Prediction:
    clip: str
    label: str | None
    predicted: str
    probability: float
    unfamiliar: bool | None

    @property
    def wrong(self) -> bool:
        return self.label not in (None, self.predicted)


class Showcase:
    """The clips that the page shows, chosen by the leading experiment that has evidence."""

    def __init__(self, results: Sequence[Result], clips: Clips) -> None:
        self._clips = clips
        self._located = [result for result in results if result.has_evidence]
        self._leader = featured(self._located or results)
        surest = sorted(_predictions(self._leader), key=lambda row: (-row.probability, row.clip))
        self._examples = _examples(surest)
        self._mistakes = [row for row in surest if row.wrong][:_MOST_MISTAKES]
        self._unlabelled = [row for row in surest if row.label is None][:_MOST_UNLABELLED]
        self._samples = [
            row.clip for row in _spread(self._examples or self._unlabelled, _COMPARED_CLIPS)
        ]

    @property
    def sample_clips(self) -> list[ClipFiles]:
        """Every clip, with a few that the page shows anyway first."""
        return [self._clips[clip] for clip in dict.fromkeys([*self._samples, *self._clips])]

    def section(self) -> Group:
        leader = self._leader
        shown = len({row.label for row in self._examples})
        tested = np.count_nonzero(leader.outcomes.counts)
        note = "The surest right answers, or where a class has none, its least sure mistakes."
        if shown < tested:
            note += f" Shown are {shown} of the {tested} classes."
        galleries = [
            Gallery("Each class", self._pictures(leader, self._examples), note),
            Gallery(
                "The most confident mistakes",
                self._pictures(leader, self._mistakes),
                "Look here first for wrong labels, and for evidence that lies on the background.",
            ),
            Gallery("Clips without a label", self._pictures(leader, self._unlabelled)),
            self._candidates(),
        ]
        if leader.has_evidence:
            note = (
                f"Boxes show where {leader.name} found its evidence; no box was given in training."
            ) + " The glow is on the features that speak for the label." * bool(
                leader.experiment.heat
            )
        else:
            note = f"{leader.name} judges each clip as a whole, so there are no boxes."
        note += " Green is right and red is wrong."
        return Group("Evidence", [gallery for gallery in galleries if gallery.pictures], note)

    def other_experiments(self) -> dict[str, Gallery]:
        """The same few clips under other experiments, so that their evidence can be compared."""
        galleries = {}
        others = [result for result in self._located if result is not self._leader]
        for result in others[:_COMPARED_EXPERIMENTS]:
            rows = [row for row in _predictions(result) if row.clip in self._samples]
            if pictures := self._pictures(result, rows):
                galleries[result.name] = Gallery("Evidence", pictures)
        return galleries

    def _pictures(self, result: Result, rows: Sequence[Prediction]) -> list[Picture]:
        evidence = result.evidence([row.clip for row in rows])
        room = _FULL_SIZE_PICTURES / max(len(rows), _FULL_SIZE_PICTURES)
        pictures = []
        for row in rows:
            # A video may have gone since it was labelled; its scores still stand.
            with suppress(ClipRejected):
                colour = verdict_colour(row.label, row.predicted)
                footage = footage_of(self._clips[row.clip])
                moving = moving_picture(
                    footage, evidence.get(row.clip), result.heat(row.clip), colour, room
                )
                pictures.append(_captioned(f"{result.name} evidence {row.clip}", moving, row))
        return pictures

    def _candidates(self) -> Gallery:
        having = islice(
            (files for files in self.sample_clips if files.candidates), _CANDIDATE_CLIPS
        )
        pictures = []
        for files in having:
            for kind, path in islice(files.candidates.items(), _CANDIDATE_KINDS):
                with suppress(ClipRejected):
                    pictures.append((kind, _candidates_picture(files, kind, path)))
        note = (
            "Evidence is chosen from these, found without labels. Yellow looks most like an actor."
        )
        by_kind = [picture for _, picture in sorted(pictures, key=lambda pair: pair[0])]
        return Gallery("Candidate regions", by_kind, note, wide=True)


def _predictions(result: Result) -> list[Prediction]:
    rows = result.predictions.select(
        ["clip", "label", "predicted", "probability", "unfamiliar", "scored"]
    )
    return [
        Prediction(**row) for row in rows.to_pylist() if row.pop("scored") or row["label"] is None
    ]


def _examples(surest: Sequence[Prediction]) -> list[Prediction]:
    by_class: dict[str, list[Prediction]] = {}
    right, wrong = ([row for row in surest if row.wrong == flag] for flag in (False, True))
    for row in right + wrong[::-1]:
        if row.label is not None:
            by_class.setdefault(row.label, []).append(row)
    each = 2 if len(by_class) <= _FEW_CLASSES else 1
    return [
        row for name in _spread(sorted(by_class), _MOST_CLASSES) for row in by_class[name][:each]
    ]


def _spread[Item](items: Sequence[Item], most: int) -> list[Item]:
    count = min(most, len(items))
    return [items[step * len(items) // count] for step in range(count)]


def _captioned(name: str, moving: bytes, row: Prediction) -> Picture:
    detail = f"{row.probability:.0%} sure{' · unfamiliar' * bool(row.unfamiliar)} · {row.clip}"
    if row.wrong:
        return Picture(name, moving, f"{row.label}, taken for {row.predicted}", detail, "wrong")
    return Picture(name, moving, row.predicted, detail, "neutral" if row.label is None else "right")


def _candidates_picture(files: ClipFiles, kind: str, path: Path) -> Picture:
    footage, regions = footage_of(files), read_regions(path)
    number = regions.frames[len(regions.frames) // 2]
    picture, view = still_picture(footage, number)
    picture -= picture // 3
    boxes = regions.at(np.array([number]))[np.argsort(-regions.prior, kind="stable"), 0]
    boxes = view.boxes_from_source(boxes[~np.isnan(boxes[:, 0])][:_CANDIDATE_BOXES])
    for rank in reversed(range(len(boxes))):
        draw_box(picture, boxes[rank], _LESS_LIKELY if rank else _LIKELIEST, thin=rank > 0)
    title = f"{kind}: {len(boxes)} of {counted(len(regions), 'region')}"
    detail = f"{files.clip.id}, frame {number}"
    return Picture(f"candidates {kind} {files.clip.id}", webp([picture]), title, detail)
