"""An experiment's files, read."""

from collections.abc import Sequence
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wildact.core.evidence import Heat
from wildact.dataset.ids import folder_name
from wildact.evaluation.bootstrap import Estimate
from wildact.evaluation.metrics import estimates
from wildact.evaluation.outcomes import Outcomes
from wildact.evaluation.overlap import Boxes, boxes_by_clip
from wildact.report.findings import Experiment
from wildact.storage.evidence import read_evidence


class Result:
    def __init__(self, experiment: Experiment, rank: int) -> None:
        self.rank = rank
        self.experiment = experiment
        self.name = experiment.name
        self.predictions = pq.ParquetFile(experiment.predictions).read(use_threads=False)
        self.outcomes = Outcomes.of(self.predictions)
        self._scores = estimates(pq.ParquetFile(experiment.metrics).read(use_threads=False))

    def score(self, metric: str, class_name: str | None = None) -> Estimate | None:
        return self._scores.get((metric, class_name))

    def value(self, metric: str, class_name: str | None = None) -> float:
        """0 where there is no such score."""
        return self._scores.get((metric, class_name), Estimate(0)).value

    @cached_property
    def has_evidence(self) -> bool:
        path = self.experiment.evidence
        return path is not None and pq.read_metadata(path).num_rows > 0

    def heat(self, clip: str) -> Heat:
        path = self.experiment.heat.get(folder_name(clip))
        return read_evidence(path).heat if path else Heat.concatenate([])

    def evidence(self, clips: Sequence[str]) -> dict[str, Boxes]:
        if not (self.has_evidence and clips):
            return {}
        table = pq.ParquetFile(self.experiment.evidence).read(use_threads=False)
        return boxes_by_clip(table.filter(pc.is_in(table["clip"], pa.array(clips))))


def featured(results: Sequence[Result]) -> Result:
    """The first that was asked for: it gives the saved model, and owes nothing to test clips."""
    return min(results, key=lambda result: result.rank)
