"""The evidence for a whole-clip classifier's label: the subject or region that speaks most for it.

A score splits into each local feature's share. Features of subjects need no such split, since each
subject can be scored by itself.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wildact.classifiers.svm import Svm
from wildact.core.evidence import Evidence, Heat
from wildact.core.features import LocalFeatures
from wildact.core.regions import Regions, shared_area
from wildact.core.subjects import Subjects
from wildact.model.kinds import CANDIDATES, REGION_FILES, of_subjects, stored_as
from wildact.model.samples import ChunkFiles, Sampler
from wildact.regions.consensus import combine
from wildact.storage.features import FeatureFile
from wildact.storage.regions import read_regions
from wildact.storage.subjects import read_subjects
from wildact.video.footage import Footage

# The box is the most actor-like of the candidates that hold this share of the best one, and have
# this share of its merit. Any that overlaps that one by the last, an IoU, may take its place.
_HELD, _MERIT, _ALIKE = 0.5, 0.6, 0.6
_COMPARED_FRAMES = 24
# Features this near to a box, in its own sides, describe what is in it.
_MARGIN = 0.25
# Candidates of at least this prior are taken for actors.
_ACTOR_PRIOR = 0.5

# Opens a feature's file as its encoding reads it.
type Opener = Callable[[str, Path], FeatureFile]
type Votes = list[tuple[LocalFeatures, NDArray]]


class Witness:
    """One clip, as one model sees it."""

    def __init__(
        self, svm: Svm, sampler: Sampler, footage: Footage, files: ChunkFiles, opener: Opener
    ) -> None:
        self._svm, self._sampler, self._footage = svm, sampler, footage
        self._files, self._open = files, opener
        self._span = int(footage.frames[0]), int(footage.frames[-1]) + 1
        self._sample = sampler.sample(files, self._span[0], self._span[1] - 1)
        self._label = int(svm.scores([self._sample])[0].argmax())
        weights = svm.summary["weights"]
        self._of_subjects = sum(weights[name] for name in svm.terms if of_subjects(name))

    def evidence(self, sources: list[str], on_subjects: bool) -> Iterator[Evidence]:
        """For each chunk. `sources` are those of the candidate regions, which give way to a
        subject if the model's evidence is `on_subjects`.
        """
        voters = {
            name: (codebook.sum_span(self._sampler.bins(self._files, name), *self._span), gradient)
            for name, term in self._svm.terms.items()
            # A network's features are of the whole picture.
            if (codebook := self._sampler.codebooks[name]).settings.method in ("fisher", "words")
            for gradient in [term.gradient(self._sample.kinds[name].whole, self._label)]
        }
        chunks = self._sampler.chunks(self._files)
        for chunk in chunks:
            votes: Votes = []
            for name, (sums, gradient) in voters.items():
                file = self._open(name, self._files[stored_as(name)][chunk])
                shares = self._sampler.codebooks[name].shares(file, sums, *self._span, gradient)
                votes += [(replace(own, vector=own.vector[:, :0]), share) for own, share in shares]
            yield self._of_chunk(
                chunk, self._footage.chunk(chunk, len(chunks)), votes, sources, on_subjects
            )

    def _of_chunk(
        self, chunk: int, frames: range, votes: Votes, sources: list[str], on_subjects: bool
    ) -> Evidence:
        extent = self._footage.extent
        heats = [Heat.of(features, share, extent) for features, share in votes]
        subjects = (
            read_subjects(self._files["subjects"][chunk]).during(frames) if on_subjects else None
        )
        if subjects and len(seen := np.flatnonzero(subjects.seen.any(axis=1))):
            regions = _as_regions(subjects, seen)
            own = np.array([self._alone(chunk, frames, subject) for subject in seen.tolist()])
            best = int((own + _inside(regions, votes, _MARGIN)).argmax())
            heats.append(self._on_subject(regions, best, heats))
        elif sources:
            parts = [read_regions(self._files[REGION_FILES[name]][chunk]) for name in sources]
            regions = combine(parts, [CANDIDATES[name].trust for name in sources])
            covers = [CANDIDATES[name].covers for name in sources]
            best = best_region(regions, votes, np.repeat(covers, list(map(len, parts))))
        else:
            return Evidence.concatenate([])
        heat = Heat.concatenate(heats)
        located = regions.boxes_of(best, frames, self._footage.width, self._footage.height)
        return Evidence(*located, heat, _on_actors(regions, heat))

    def _alone(self, chunk: int, frames: range, subject: int) -> float:
        """The label's score from this subject's features and no others."""
        files = {name: paths[chunk : chunk + 1] for name, paths in self._files.items()}
        score = 0.0
        for name in filter(of_subjects, self._svm.terms):
            bins = (each.take(each.subjects == subject) for each in self._sampler.bins(files, name))
            encoded = self._sampler.codebooks[name].encode_span(bins, frames.start, frames.stop)
            score += self._svm.terms[name].scores([encoded.whole])[0, self._label]
        return score

    def _on_subject(self, regions: Regions, best: int, others: list[Heat]) -> Heat:
        """As much of all the heat as the subjects' features have of the model's weight."""
        boxes, share = regions.boxes[best], min(self._of_subjects, 0.99)
        seen = ~np.isnan(boxes[:, 0]) & (share > 0)
        total = (sum(each.weights.sum() for each in others) or 1) * share / (1 - share)
        weights = np.full(seen.sum(), total / max(seen.sum(), 1), np.float32)
        return Heat(regions.frames[seen], boxes[seen, :2] + boxes[seen, 2:] / 2, weights)


def _as_regions(subjects: Subjects, seen: NDArray) -> Regions:
    return Regions(subjects.frames, subjects.boxes[seen], np.ones(len(seen), np.float32))


def best_region(regions: Regions, votes: Votes, covers: NDArray[np.str_]) -> int:
    """A few features can speak loudly, and so the prior gives the box its extent.

    A candidate that `covers` anything may span two actors, and only refines a box, unless there are
    no others. One that covers an actor holds no other, and so needs no merit of its own.
    """
    boxes = regions.at(np.linspace(regions.frames[0], regions.frames[-1], _COMPARED_FRAMES).round())
    areas = np.nan_to_num(boxes[..., 2:].prod(axis=2)).mean(axis=1)
    single = covers != "anything"
    merits = _inside(regions, votes) / np.sqrt(areas + 1) * (single | ~single.any())
    if merits.max() <= 0:
        return int(regions.prior.argmax())
    best = merits.argmax()
    near = shared_area(boxes[best], boxes).mean(axis=1) >= _HELD * areas[best]
    near &= (merits >= _MERIT * merits[best]) | (covers == "actor")
    whole = np.where(near, regions.prior, -1).argmax()
    shared = shared_area(boxes[whole], boxes).mean(axis=1)
    alike = shared >= _ALIKE * (areas[whole] + areas - shared)
    return int(np.where(alike, regions.prior, -1).argmax())


def _inside(regions: Regions, votes: Votes, margin: float = 0) -> NDArray:
    """(R,) sums of the votes."""
    grown = regions.grown(margin)
    return sum((grown.contain(own) @ share for own, share in votes), np.zeros(len(regions)))


def _on_actors(regions: Regions, heat: Heat) -> float:
    points = LocalFeatures(heat.frames, heat.points[:, 0], heat.points[:, 1], heat.weights)
    inside = regions.grown(_MARGIN).contain(points)[regions.prior >= _ACTOR_PRIOR]
    return float(heat.weights @ inside.any(axis=0))
