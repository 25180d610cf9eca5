"""From scores to bouts. A state is a set of behaviours that can happen together.

A log-linear model gives each state's probability at each step, and Viterbi's algorithm the
likeliest path. No state holds two behaviours that the annotations never showed together.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from wildact.annotations.intervals import runs
from wildact.core.jit import compiled

# Before any held-out step is seen, a score one higher makes a state e to this times as likely.
_USUAL_SLOPE, _DRIFT_PULL = 5.0, 0.1
# How many held-out bouts' worth of belief holds each slope and each bias to the common one.
_PULLS = np.array([[20.0], [100.0]])
_IMAGINED_CHANGES, _BOUTS_FOR_A_LENGTH = 3.0, 10
_BLOCK_STEPS = 2**16


@dataclass(frozen=True)
class Decoder:
    """S states over C behaviours. Scores have one more column, for no behaviour at all.

    members: (S, C + 1), which scores speak for each state. priors, transitions: logarithms.
    slopes, biases: (C + 1,). `trust` weighs a step against the transitions, so less smooths more.
    `leans` (S,) are added before deciding, and set the thresholds. Bouts of under `shortest`
    (C,) steps are dropped.
    """

    members: NDArray[np.bool_]
    priors: NDArray[np.float64]
    transitions: NDArray[np.float64]
    slopes: NDArray[np.float64]
    biases: NDArray[np.float64]
    shortest: NDArray[np.int64]
    leans: NDArray[np.float64]
    trust: float = 1

    @classmethod
    def count(cls, states: NDArray[np.bool_], paths: Sequence[NDArray]) -> Self:
        """`states` is (S, C), and `paths` are the true states along each watched stretch."""
        members = np.column_stack([states, ~states.any(axis=1)])
        counts = np.bincount(np.concatenate(paths), minlength=len(states)) + 1.0
        changes = np.full((len(states), len(states)), _IMAGINED_CHANGES / len(states))
        for path in paths:
            np.add.at(changes, (path[:-1], path[1:]), 1)
        lengths = [np.vstack([runs(own[path]) for path in paths]) @ [-1, 1] for own in states.T]
        shortest = list(map(_shortest, lengths))
        return cls(
            members,
            np.log(counts / counts.sum()),
            np.log(changes / changes.sum(axis=1, keepdims=True)),
            np.full(members.shape[1], _USUAL_SLOPE),
            np.full(members.shape[1], -_USUAL_SLOPE / 2),
            np.array(shortest, np.int64),
            np.zeros(len(states)),
        )

    def calibrated(self, scores: NDArray, path: NDArray) -> Self:
        """With the slopes and biases under which held-out steps' true states are most likely."""
        members = self.members.astype(float)
        true = members[path]
        # Steps within a bout say much the same, so the evidence is counted in bouts.
        worth = (np.count_nonzero(np.diff(path)) + 1) / len(path)

        def loss(values: NDArray) -> tuple[float, NDArray]:
            slopes, biases = both = values.reshape(2, -1)
            logs = replace(self, slopes=slopes, biases=biases).log_probabilities(scores)
            strays, drift = both - both.mean(axis=1, keepdims=True), slopes.mean() - _USUAL_SLOPE
            cost = (_PULLS * strays**2).sum() + _DRIFT_PULL * drift**2
            cost -= worth * logs[np.arange(len(path)), path].sum()
            excess = worth * (np.exp(logs) @ members - true)
            gradient = 2 * _PULLS * strays + [(excess * scores).sum(axis=0), excess.sum(axis=0)]
            gradient[0] += 2 * _DRIFT_PULL * drift / len(slopes)
            return cost, gradient.ravel()

        start = np.append(self.slopes, self.biases)
        bounds = [(0, None)] * len(self.slopes) + [(None, None)] * len(self.biases)
        found = minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-6}).x
        return replace(self, slopes=found[: len(self.slopes)], biases=found[len(self.slopes) :])

    def log_probabilities(self, scores: NDArray) -> NDArray[np.float64]:
        """(T, S). The scores come from rebalanced training, and already hold half of the prior."""
        logits = (scores * self.slopes + self.biases) @ self.members.T + self.priors / 2
        return log_softmax(logits, axis=1)

    def decide(self, logs: NDArray) -> NDArray[np.bool_]:
        """(T, C): which behaviours are present."""
        present = self.members[likeliest_path(logs, self.leans, self.trust, self.transitions), :-1]
        for own, shortest in zip(present.T, self.shortest, strict=True):
            bouts = runs(own)
            for first, stop in bouts[bouts @ [-1, 1] < shortest]:
                own[first:stop] = False
        return present

    def __call__(self, scores: NDArray) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """(T, C) probabilities and decisions."""
        logs = np.empty((len(scores), len(self.members)), np.float32)
        for first in range(0, len(scores), _BLOCK_STEPS):
            block = slice(first, first + _BLOCK_STEPS)
            logs[block] = self.log_probabilities(scores[block])
        chances = np.exp(logs) @ self.members[:, :-1].astype(np.float32)
        return chances.clip(0, 1), self.decide(logs)


def _shortest(lengths: NDArray) -> float:
    """Half of the shortest that is usual, and less where few bouts show what that is."""
    trusted = len(lengths) / (len(lengths) + _BOUTS_FOR_A_LENGTH)
    return float(np.quantile(lengths, 0.05)) / 2 * trusted if len(lengths) else 0


@compiled()
def likeliest_path(logs: NDArray, leans: NDArray, trust: float, transitions: NDArray) -> NDArray:
    """(T,) states that maximise trust × (logs + leans) along the path, plus its transitions."""
    steps, states = logs.shape
    came_from = np.zeros((steps, states), np.int16)
    best, following = trust * (logs[0] + leans), np.empty(states)
    for step in range(1, steps):
        for state in range(states):
            top = -np.inf
            for before in range(states):
                if best[before] + transitions[before, state] > top:
                    top = best[before] + transitions[before, state]
                    came_from[step, state] = before
            following[state] = top + trust * (logs[step, state] + leans[state])
        best, following = following, best
    path = np.full(steps, best.argmax())
    for step in range(steps - 1, 0, -1):
        path[step - 1] = came_from[step, path[step]]
    return path
