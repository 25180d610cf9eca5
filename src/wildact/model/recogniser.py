"""Labels one clip at a time, so that no result depends on which clips share a job."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wildact.core.regions import Regions
from wildact.model.samples import read_sample
from wildact.storage.state import State
from wildact.video.footage import Footage
from wildact.workflow.tables import CLASSIFIERS


@dataclass(frozen=True)
class Verdict:
    """`boxes` is (len(frames), 4), and empty where the model has no evidence to give."""

    predicted: str
    probability: float
    scores: dict[str, float]
    roi_similarity: float | None
    frames: NDArray[np.int32]
    boxes: NDArray[np.float32]


class Recogniser:
    def __init__(self, classifiers: Mapping[str, State], fold: str) -> None:
        """`classifiers` has the stored state of each head."""
        self._fold = fold
        self._trusts = {role: state["trusts"] for role, state in classifiers.items()}
        self._heads = {}
        for role, state in classifiers.items():
            module = import_module(CLASSIFIERS[state["method"]])
            self._heads[role] = (module.load(state["fitted"]), state["classes"])
        self.classes: list[str] = self._heads["label"][1]

    def judge(self, footage: Footage, samples: dict[str, Any]) -> Verdict:
        """`samples` has the clip's files for each head."""
        read = {
            role: read_sample(paths, self._fold, self._trusts[role])
            for role, paths in samples.items()
        }
        classifier = self._heads["label"][0]
        scores = classifier.scores([read["label"][0]])
        best = int(scores[0].argmax())
        probability = float(classifier.probabilities(scores)[0, best])

        role = "evidence" if "evidence" in read else "label"
        (locator, classes), (sample, regions) = self._heads[role], read[role]
        similarity, frames, boxes = None, footage.frames[:0], np.empty((0, 4), np.float32)
        if regions is not None and self.classes[best] in classes:
            label = np.array([classes.index(self.classes[best])])
            similarity = float(locator.roi_similarity([sample], label)[0])
            frames, boxes = _boxes(regions, int(locator.locate([sample], label)[0]), footage)
        by_class = dict(zip(self.classes, scores[0].tolist(), strict=True))
        return Verdict(self.classes[best], probability, by_class, similarity, frames, boxes)


def _boxes(regions: Regions, index: int, footage: Footage) -> tuple[NDArray, NDArray]:
    """One region's box in each frame where it is within the picture."""
    chosen = Regions(regions.frames, regions.boxes[[index]], regions.prior[[index]])
    boxes = chosen.at(footage.frames)[0]
    size = [footage.width, footage.height]
    low = np.clip(boxes[:, :2], 0, size)
    extent = np.clip(boxes[:, :2] + boxes[:, 2:], 0, size) - low
    seen = (extent > 0).all(axis=1)
    return footage.frames[seen], np.hstack([low, extent])[seen].astype(np.float32)
