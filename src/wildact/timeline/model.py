"""A trained model of bouts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wildact.encoding.codebooks import Codebook
from wildact.storage.state import State
from wildact.timeline.context import scores_of
from wildact.timeline.description import Describer
from wildact.timeline.states import Decoder
from wildact.timeline.steps import Steps
from wildact.timeline.timeline import Timeline

# A step's own features are those within this many seconds.
_OWN_S = 2


@dataclass(frozen=True)
class BoutModel:
    """`weights` is (W × D + 1, C + 1), over `windows` of context. `summary` is what it chose."""

    classes: list[str]
    points: list[str]
    describer: Describer
    windows: NDArray[np.float64]
    weights: NDArray[np.float32]
    decoder: Decoder
    summary: dict[str, Any]

    @classmethod
    def load(cls, state: State, codebooks: Mapping[str, Codebook]) -> Self:
        fields: State = {**state, "decoder": Decoder(**state["decoder"])}
        fields["describer"] = Describer.load(codebooks, state["describer"])
        return cls(**fields)

    def state(self) -> State:
        return vars(self) | {"describer": self.describer.state(), "decoder": vars(self.decoder)}

    def __call__(self, steps: Steps) -> Timeline:
        scores = scores_of(steps, self.describer(steps), self.windows, self.weights)
        return Timeline(self.classes, self.points, steps.shown, *self.decoder(scores))

    def directions(self, feature: str) -> NDArray[np.float32]:
        """(width, C): how a step's encoding of the feature, over the whole picture, sways it."""
        near = np.abs(self.windows).max(axis=1) <= _OWN_S
        weights = self.weights[:-1, :-1].reshape(len(self.windows), -1, len(self.classes))
        own = weights[near].sum(axis=0)[self.describer.owners == feature]
        width = self.describer.codebooks[feature].width
        return (
            (self.describer.parts[feature].basis @ own).reshape(-1, width, len(self.classes)).sum(0)
        )
