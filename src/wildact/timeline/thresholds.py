"""Fits a decoder to held-out scores: its probabilities, its smoothing and its thresholds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import convolve

from wildact.annotations.intervals import match, runs
from wildact.timeline.states import Decoder
from wildact.timeline.trials import Piece

_TRUSTS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 6.4, 12.8)
# How much of a state's prior is taken back before deciding. At 1, rare ones weigh like the rest.
_BALANCES = (0, 0.25, 0.5, 0.75, 1)
# A setting counts together with its neighbours, so that a lucky one does not win.
_NEIGHBOURS = np.array([[0, 1, 0], [1, 4, 1], [0, 1, 0]]) / 8
# With few held-out bouts the usual trust and balance stand: a step away must gain this, over their
# number, times its square.
_USUAL, _STRAYING = (0.8, 0.5), 0.5
# A behaviour gets a threshold of its own only from so many held-out bouts, and for such a gain.
_LEANS, _BOUTS_FOR_A_LEAN, _GAIN_FOR_A_LEAN = (-1, -0.5, 0.5, 1), 30, 0.01
_MOST_CALIBRATION_STEPS = 20_000


def calibrated(decoder: Decoder, pieces: Sequence[Piece]) -> Decoder:
    if not pieces:
        return decoder
    scores, path = np.vstack([p.scores for p in pieces]), np.concatenate([p.path for p in pieces])
    every = len(path) // _MOST_CALIBRATION_STEPS + 1
    return decoder.calibrated(scores[::every], path[::every])


def tuned(decoder: Decoder, pieces: Sequence[Piece]) -> Decoder:
    """With the best sum of frame F1 and bout F1."""
    judge = Judge(decoder, pieces)
    if not judge.bouts.any():
        return replace(decoder, trust=_USUAL[0], leans=-_USUAL[1] * decoder.priors)
    grid = [
        replace(decoder, trust=t, leans=-b * decoder.priors) for t in _TRUSTS for b in _BALANCES
    ]
    merits = np.array([sum(judge(each)) for each in grid])
    steady = convolve(merits.reshape(len(_TRUSTS), -1), _NEIGHBOURS, mode="nearest")
    usual = np.reshape([_TRUSTS.index(_USUAL[0]), _BALANCES.index(_USUAL[1])], (2, 1, 1))
    distances = np.square(np.indices(steady.shape) - usual).sum(axis=0)
    place = (steady - _STRAYING * distances / judge.bouts.sum()).argmax()
    best, merit = grid[place], merits[place]
    for behaviour in np.flatnonzero(judge.bouts >= _BOUTS_FOR_A_LEAN):
        trials = [replace(best, leans=best.leans + x * best.members[:, behaviour]) for x in _LEANS]
        gains = [sum(judge(each)) - merit for each in trials]
        if max(gains) > _GAIN_FOR_A_LEAN:
            best, merit = trials[np.argmax(gains)], merit + max(gains)
    return best


class Judge:
    """Gives the frame F1 and bout F1 of held-out pieces, for decoders of one calibration."""

    def __init__(self, decoder: Decoder, pieces: Sequence[Piece]) -> None:
        self._logs = [decoder.log_probabilities(p.scores).astype(np.float32) for p in pieces]
        self._gap = np.zeros((1, len(decoder.shortest)), bool)
        self._true = self._joined([decoder.members[piece.path, :-1] for piece in pieces])
        self._runs = [runs(own) for own in self._true]
        self.bouts = np.array(list(map(len, self._runs)))

    def __call__(self, decoder: Decoder) -> tuple[float, float]:
        found = self._joined(list(map(decoder.decide, self._logs)))
        both, either = (self._true & found).sum(axis=1), self._true.sum(axis=1) + found.sum(axis=1)
        by_behaviour = 2 * both[self.bouts > 0] / either[self.bouts > 0]
        bouts = [runs(own) for own in found]
        matched = sum(len(match(*pair)) for pair in zip(self._runs, bouts, strict=True))
        frame_f1 = float(by_behaviour.sum()) / max(len(by_behaviour), 1)
        return frame_f1, 2 * matched / max(self.bouts.sum() + sum(map(len, bouts)), 1)

    def _joined(self, pieces: Sequence[NDArray]) -> NDArray[np.bool_]:
        """(C, T), with an empty step between pieces."""
        return np.vstack([self._gap, *(part for piece in pieces for part in (piece, self._gap))]).T
