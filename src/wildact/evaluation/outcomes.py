"""The scored rows of a table of predictions, as arrays."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wildact.storage.results import SCORE_PREFIX, scored_classes


@dataclass(frozen=True)
class Outcomes:
    """N scored clips, in the order of their ids, and C classes: the model's, then any others.

    labels, predicted: (N,) indices into `classes`.
    scores: (N, C); minus infinity where the model did not know the class.
    probability, roi_similarity: (N,); NaN where there is none.
    """

    clips: list[str]
    classes: list[str]
    labels: NDArray[np.int64]
    predicted: NDArray[np.int64]
    scores: NDArray[np.float64]
    probability: NDArray[np.float64]
    roi_similarity: NDArray[np.float64]

    @classmethod
    def of(cls, predictions: pa.Table, only: Collection[str] | None = None) -> Self:
        """Sorting by id makes every figure independent of the order of the rows."""
        ids, labels = predictions["clip"].to_pylist(), predictions["label"].to_pylist()
        scored = predictions["scored"].to_pylist()
        rows = [
            row
            for row in sorted(range(len(ids)), key=ids.__getitem__)
            if scored[row] and (only is None or ids[row] in only)
        ]
        known = scored_classes(predictions.schema)
        classes = known + sorted({labels[row] for row in rows} - set(known))
        index = {name: place for place, name in enumerate(classes)}
        predicted = predictions["predicted"].to_pylist()

        def numbers(column: str) -> NDArray[np.float64]:
            return predictions[column].to_numpy().astype(np.float64)[rows]

        scores = np.full((len(rows), len(classes)), np.nan, order="F")
        for place, name in enumerate(known):
            scores[:, place] = numbers(SCORE_PREFIX + name)
        scores[np.isnan(scores)] = -np.inf
        return cls(
            [ids[row] for row in rows],
            classes,
            np.array([index[labels[row]] for row in rows], np.int64),
            np.array([index[predicted[row]] for row in rows], np.int64),
            scores,
            numbers("probability"),
            numbers("roi_similarity"),
        )

    @property
    def right(self) -> NDArray[np.bool_]:
        return self.labels == self.predicted

    @property
    def counts(self) -> NDArray[np.int64]:
        """(C,) clips with each label."""
        return np.bincount(self.labels, minlength=len(self.classes))

    def confusion(self) -> NDArray[np.int64]:
        """(C, C) counts: a row for each label, and a column for each prediction."""
        size = len(self.classes)
        cells = np.bincount(self.labels * size + self.predicted, minlength=size * size)
        return cells.reshape(size, size)
