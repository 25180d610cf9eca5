"""Labels one clip at a time, so that no result depends on which clips share a job."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildact.classifiers.familiarity import Familiarity
from wildact.core.errors import ClipRejected
from wildact.encoding.encoded import stacked
from wildact.model.kinds import CLASSIFIERS
from wildact.model.recipe import Recipe
from wildact.model.samples import ChunkFiles, Sampler
from wildact.storage.evidence import read_evidence
from wildact.storage.results import EVIDENCE, SCORE_PREFIX, predictions_schema
from wildact.storage.state import State
from wildact.video.footage import Footage


@dataclass(frozen=True)
class Verdict:
    """`boxes` is (len(frames), 4), and empty where the model has no evidence to give."""

    predicted: str
    probability: float
    unfamiliar: bool | None
    scores: dict[str, float]
    roi_similarity: float | None
    frames: NDArray[np.int32]
    boxes: NDArray[np.float32]
    on_subjects: float | None = None


class Recogniser:
    def __init__(
        self, recipe: Recipe, codebooks: Sequence[Path], classifiers: Mapping[str, State]
    ) -> None:
        """`classifiers` has the stored state of each of the recipe's heads."""
        self._stereo = recipe.stereo
        self._heads = {
            role: (
                Sampler.load(recipe.heads[role], codebooks, state["trusts"]),
                import_module(CLASSIFIERS[state["method"]]).load(state["fitted"]),
                state["classes"],
            )
            for role, state in classifiers.items()
        }
        known = classifiers["label"].get("familiarity")
        self._familiarity = known and Familiarity(**known)
        self.classes: list[str] = classifiers["label"]["classes"]

    def judge(self, footage: Footage, files: ChunkFiles) -> Verdict:
        if self._stereo and not footage.stereo:
            raise ClipRejected(
                "it is mono, and this model needs stereo: if the file holds two views, "
                "give --layout; otherwise train a model on mono clips"
            )
        sampler, classifier, _ = self._heads["label"]
        samples = [sampler.sample(files, *footage.frames[[0, -1]])]
        scores = classifier.scores(samples)
        best = int(scores[0].argmax())
        probability = float(classifier.probabilities(scores)[0, best])
        unfamiliar = None
        if known := self._familiarity:
            [distance] = known.distances(stacked(samples, known.scales))
            probability = min(probability, float(known.ceiling(distance)))
            unfamiliar = bool(distance > 1)
        by_class = dict(zip(self.classes, scores[0].tolist(), strict=True))
        told = self.classes[best], probability, unfamiliar, by_class
        if "evidence" not in files:
            return Verdict(*told, *self._latent_region(footage, files, self.classes[best]))
        found = read_evidence(files["evidence"][0])
        share = found.on_actors / total if (total := float(found.heat.weights.sum())) else None
        return Verdict(*told, None, found.frames, found.boxes, share)

    def _latent_region(
        self, footage: Footage, files: ChunkFiles, label: str
    ) -> tuple[float | None, NDArray, NDArray]:
        """Each chunk's best region for the label: its likeness to training's, frames and boxes."""
        sampler, locator, classes = self._heads.get("evidence", self._heads["label"])
        if not sampler.head.regions or label not in classes:
            return None, footage.frames[:0], np.empty((0, 4), np.float32)
        wanted, chunks = np.array([classes.index(label)]), sampler.chunks(files)
        similarities, located = [], []
        for chunk in chunks:
            own = {name: paths[chunk : chunk + 1] for name, paths in files.items()}
            frames = footage.chunk(chunk, len(chunks))
            sample = sampler.sample(own, frames.start, frames.stop - 1)
            similarities.append(float(locator.roi_similarity([sample], wanted)[0]))
            index = int(locator.locate([sample], wanted)[0])
            regions = sampler.regions(own, 0)
            located.append(regions.boxes_of(index, frames, footage.width, footage.height))
        numbers, boxes = map(np.concatenate, zip(*located, strict=True))
        return float(np.mean(similarities)), numbers, boxes


def predictions_table(
    verdicts: Mapping[str, Verdict], classes: Sequence[str], known: Mapping[str, dict]
) -> pa.Table:
    """`known` has each clip's other columns."""
    rows = []
    for clip, verdict in verdicts.items():
        # A fold that held out a whole class cannot score it, so that class ranks last.
        last = min(verdict.scores.values()) - 1
        scores = {SCORE_PREFIX + name: verdict.scores.get(name, last) for name in classes}
        rows.append(vars(verdict) | known[clip] | scores)
    return pa.Table.from_pylist(rows, predictions_schema(classes))


def evidence_table(verdicts: Mapping[str, Verdict]) -> pa.Table:
    parts = [
        pa.table(
            [[clip] * len(verdict.frames), verdict.frames, *np.array(verdict.boxes.T, order="C")],
            schema=EVIDENCE,
        )
        for clip, verdict in verdicts.items()
    ]
    return pa.concat_tables([EVIDENCE.empty_table(), *parts]).combine_chunks()
