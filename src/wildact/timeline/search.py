"""A model of clips as a finder of bouts: it labels a window around each step."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wildact.encoding.codebooks import Codebook
from wildact.encoding.encoded import Sample
from wildact.timeline.states import likeliest_path
from wildact.timeline.steps import Steps
from wildact.timeline.timeline import Timeline

# It never saw "nothing", so a class must be this likely to count.
_LEAST_PROBABILITY = 0.5
# A change of class must be worth so many seconds of a doubling in probability.
_CHANGE_COST_S = 0.25


@dataclass(frozen=True)
class WindowSearch:
    """`seconds` is the length of a window: that of the clips that `classifier` was trained on."""

    classes: list[str]
    classifier: Any
    codebooks: Mapping[str, Codebook]
    seconds: float

    def __call__(self, steps: Steps) -> Timeline:
        chances = np.vstack([self._probabilities(steps, block) for block in steps.blocks()])
        states = np.column_stack([chances, np.full(len(steps), _LEAST_PROBABILITY)])
        count, step = states.shape[1], float(np.median(np.diff(steps.shown)))
        changes = (np.eye(count) - 1) * _CHANGE_COST_S
        logs = np.log2(states.clip(1e-3), dtype=np.float32)
        path = likeliest_path(logs, np.zeros(count), step, changes)
        present = path[:, None] == np.arange(len(self.classes))
        return Timeline(self.classes, [], steps.shown, chances.astype(np.float32), present)

    def directions(self, feature: str) -> NDArray[np.float32]:
        """(width, C): each class's weights for the feature, over the whole picture."""
        width, term = (
            self.codebooks[feature].width,
            getattr(self.classifier, "terms", {}).get(feature),
        )
        if term is None:
            return np.zeros((width, len(self.classes)), np.float32)
        return (term.anchors[:, :width].T @ term.coefficients).astype(np.float32)

    def _probabilities(self, steps: Steps, block: slice) -> NDArray:
        """(N, C); all 0 for a window without any feature."""
        spans = steps.frames[steps.windows(block, -self.seconds / 2, self.seconds / 2)].T
        bins = {name: steps.bins(name, spans[0, 0], spans[-1, 1]) for name in self.codebooks}
        samples = []
        for first, stop in spans:
            kinds = {}
            for name, own in bins.items():
                near = (
                    [own.take((own.frames[:, 1] > first) & (own.frames[:, 0] < stop))]
                    if own
                    else []
                )
                kinds[name] = self.codebooks[name].encode_span(near, first, stop)
            samples.append(Sample(kinds))
        described = [any(kind.whole.any() for kind in sample.kinds.values()) for sample in samples]
        return self.classifier.probabilities(self.classifier.scores(samples)) * np.c_[described]
