"""A trained model of bouts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from wildact.encoding.codebooks import Codebook
from wildact.storage.state import State
from wildact.timeline.boosting import Booster
from wildact.timeline.context import scores_of
from wildact.timeline.description import Describer
from wildact.timeline.states import Decoder
from wildact.timeline.steps import Steps
from wildact.timeline.timeline import Timeline

# A step's own features are those within this many seconds.
_OWN_S = 2


@dataclass(frozen=True)
class BoutModel:
    """`weights` is (W × D + 1, C + 1), over `windows` of context. `summary` is what it chose.

    A model that is `by_subject` searches for each subject's bouts apart.
    """

    classes: list[str]
    points: list[str]
    describer: Describer
    windows: NDArray[np.float64]
    weights: NDArray[np.float32]
    decoder: Decoder
    summary: dict[str, Any]
    booster: Booster | None = None
    by_subject: bool = False

    @classmethod
    def load(cls, state: State, codebooks: Mapping[str, Codebook]) -> Self:
        fields: State = {**state, "decoder": Decoder(**state["decoder"])}
        fields["describer"] = Describer.load(codebooks, state["describer"])
        fields["booster"] = state.get("booster") and Booster.load(state["booster"], codebooks)
        return cls(**fields)

    def state(self) -> State:
        parts = {"describer": self.describer.state(), "decoder": vars(self.decoder)}
        return vars(self) | parts | {"booster": self.booster and self.booster.state()}

    @property
    def weights_by_feature(self) -> dict[str, float]:
        """Above 0 for each that it uses. What the trees look at counts fully."""
        return self.summary["weights"] | dict.fromkeys(self.summary["in_trees"], 1)

    def __call__(self, steps: Steps) -> Timeline:
        scores = scores_of(steps, self.describer(steps), self.windows, self.weights)
        if self.booster:
            scores += (self.booster(steps) - scores) * self.summary["trees"]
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
