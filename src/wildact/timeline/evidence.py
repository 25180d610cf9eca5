"""Where in the picture a behaviour is: on the subject, or among the features, that speak for it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wildact.core.evidence import Heat
from wildact.core.features import LocalFeatures
from wildact.core.subjects import Subjects
from wildact.timeline.timeline import Timeline
from wildact.video.footage import Footage

_REACH_S = 0.5
_LEFT_OUT_SHARE, _LEAST_FEATURES = 0.1, 4
# A feature describes a patch around its point, of about this share of the picture's side.
_MARGIN = 0.05


@dataclass(frozen=True)
class Voters:
    """A chunk's features in order of time, and their (N, C) votes for each behaviour."""

    chunk: Footage
    features: LocalFeatures
    votes: NDArray
    subjects: Subjects | None

    def heat(self, timeline: Timeline) -> Heat:
        """Of the behaviours that are present."""
        votes = (self.votes * timeline.present[timeline.steps_at(self._times)]).sum(axis=1)
        if timeline.subject and self.subjects and self.features.subject is not None:
            votes *= self.features.subject == self.subjects.names.index(timeline.subject)
        return Heat.of(self.features, votes, self.chunk.extent)

    def boxes(self, timeline: Timeline) -> Iterator[tuple[int, int, NDArray]]:
        """Each frame, each behaviour that is present in it, and its box if there is one."""
        steps, times = timeline.steps_at(self.chunk.shown), self._times
        points = np.column_stack([self.features.x, self.features.y])
        for step in np.unique(steps):
            places = np.flatnonzero(steps == step)
            near = slice(*np.searchsorted(times, timeline.shown[step] + [-_REACH_S, _REACH_S]))
            for behaviour in np.flatnonzero(timeline.present[step]).tolist():
                boxes = self._locate(places, points[near], self.votes[near, behaviour], timeline)
                for frame, box in zip(self.chunk.frames[places].tolist(), boxes, strict=False):
                    yield frame, behaviour, box

    def _locate(
        self, places: NDArray, points: NDArray, votes: NDArray, timeline: Timeline
    ) -> NDArray:
        """(len(places), 4), or none."""
        if (subjects := self.subjects) and len(seen := np.flatnonzero(subjects.seen[:, places[0]])):
            if timeline.subject:
                return subjects.boxes[subjects.names.index(timeline.subject), places]
            gaps = np.linalg.norm(points[:, None] - subjects.centres[seen, places[0]], axis=2)
            totals = np.bincount(gaps.argmin(axis=1), votes, len(seen))
            return subjects.boxes[seen[totals.argmax()], places]
        if np.count_nonzero(votes > 0) < _LEAST_FEATURES:
            return np.empty((0, 4))
        shares, extent = [_LEFT_OUT_SHARE, 1 - _LEFT_OUT_SHARE], self.chunk.extent
        low, high = np.quantile(
            points, shares, axis=0, weights=votes.clip(0), method="inverted_cdf"
        )
        margin = _MARGIN * np.sqrt(extent.width * extent.height)
        return np.tile(np.append(low - margin, high - low + 2 * margin), (len(places), 1))

    @property
    def _times(self) -> NDArray:
        return self.chunk.shown.take(self.features.frame - self.chunk.frames[0], mode="clip")
