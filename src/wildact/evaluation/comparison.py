"""Paired differences: two experiments are scored on the same resamples of the same clips."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import permutations

import pyarrow as pa
from numpy.typing import NDArray

from wildact.evaluation.bootstrap import Bootstrap, Estimate, effective_clips
from wildact.evaluation.measures import mean_over_classes
from wildact.evaluation.metrics import class_scores
from wildact.evaluation.outcomes import Outcomes

COMPARED = ("accuracy", "average_precision")


@dataclass(frozen=True)
class Difference:
    """`experiment` minus `reference`, on the clips that both scored."""

    experiment: str
    reference: str
    metric: str
    clips: int
    estimate: Estimate


def paired_differences(
    predictions: Mapping[str, pa.Table], groups: Mapping[str, str], seed: int
) -> list[Difference]:
    """Every ordered pair of experiments that share a labelled clip."""

    @cache
    def resampling(clips: frozenset[str]) -> Bootstrap:
        return Bootstrap([groups[clip] for clip in sorted(clips)], seed)

    @cache
    def scores(name: str, clips: frozenset[str]) -> tuple[dict[str, NDArray], float]:
        outcomes = Outcomes.of(predictions[name], only=clips)
        by_class = class_scores(outcomes, resampling(clips).weights)
        overall = {metric: mean_over_classes(by_class[metric]) for metric in COMPARED}
        return overall, effective_clips(outcomes.counts)

    scored = {
        name: frozenset(table["clip"].filter(table["scored"]).to_pylist())
        for name, table in predictions.items()
    }
    differences = []
    for name, reference in permutations(predictions, 2):
        if shared := scored[name] & scored[reference]:
            (ours, size), (theirs, _) = scores(name, shared), scores(reference, shared)
            for metric in COMPARED:
                estimate = resampling(shared).difference(ours[metric] - theirs[metric], size)
                differences.append(Difference(name, reference, metric, len(shared), estimate))
    return differences
