"""Shapovalova's three classifiers, for the workflow's samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wildact.classifiers.bags import Bag, Bags, dense
from wildact.classifiers.folds import assign_folds
from wildact.classifiers.latent_model import LatentModel
from wildact.classifiers.probability import softmax
from wildact.core.errors import WildactError
from wildact.encoding.encoded import Matrix, Sample
from wildact.settings.svm import LatentSettings
from wildact.storage.state import State


@dataclass(frozen=True)
class Joining:
    """The kinds whose whole-clip and region vectors are joined, in order, and the prior's say."""

    whole_kinds: list[str]
    region_kinds: list[str]
    prior_weight: float

    def bag(self, sample: Sample) -> Bag:
        wholes = [sample.kinds[kind].whole for kind in self.whole_kinds]
        whole = np.concatenate(wholes) / np.float32(np.sqrt(len(wholes)))
        if not self.region_kinds:
            return Bag(whole, np.zeros((1, 0), np.float32), np.zeros(1, np.float32))
        regions = _join([sample.kinds[kind].regions for kind in self.region_kinds])
        prior = np.zeros(regions.shape[0], np.float32) if sample.prior is None else sample.prior
        return Bag(whole, regions, self.prior_weight * prior)


@dataclass(frozen=True)
class Classifier:
    layout: Joining
    model: LatentModel
    temperature: float
    summary: dict[str, Any]

    def state(self) -> State:
        return vars(self) | {"layout": vars(self.layout), "model": vars(self.model)}

    def scores(self, samples: Sequence[Sample]) -> NDArray[np.float32]:
        """(N, C)."""
        return np.concatenate([self.model.scores(self._alone(sample)) for sample in samples])

    def probabilities(self, scores: NDArray) -> NDArray[np.float64]:
        return softmax(scores, self.temperature)

    def locate(self, samples: Sequence[Sample], classes: Sequence[int] | NDArray) -> NDArray:
        """(N,): each sample's best region for its given class."""
        pairs = zip(samples, np.asarray(classes)[:, None], strict=True)
        return np.concatenate([self.model.locate(self._alone(s), label) for s, label in pairs])

    def roi_similarity(
        self, samples: Sequence[Sample], classes: Sequence[int] | NDArray
    ) -> NDArray:
        """(N,): that region's mean likeness to those chosen in the class's training clips."""
        pairs = zip(samples, np.asarray(classes)[:, None], strict=True)
        return np.concatenate(
            [self.model.roi_similarity(self._alone(sample), label) for sample, label in pairs]
        )

    def _alone(self, sample: Sample) -> Bags:
        return Bags.stack([self.layout.bag(sample)])


def fit(
    samples: Sequence[Sample], labels: NDArray, groups: NDArray, settings: LatentSettings, seed: int
) -> Classifier:
    """`labels` run from 0 to C − 1, and each is present."""
    # Training needs Numba, which a prediction should not wait for.
    from wildact.classifiers.latent_search import search_similarity
    from wildact.classifiers.latent_training import Hyperparameters, Trainer

    layout = _layout(samples[0], settings)
    bags = [layout.bag(sample) for sample in samples]
    hyper = Hyperparameters(
        settings.c1,
        settings.contrast,
        settings.largest_decomposed,
        settings.tolerance,
        settings.iterations,
        settings.start,
    )
    folds = assign_folds(labels, groups, max(settings.folds, 1), seed)
    search = search_similarity(bags, labels, folds, settings.similarity, hyper)
    trainer = Trainer(bags, labels, hyper)
    trained = trainer.train(trainer.c2_for(search.similarity))
    summary = {
        "c1": trained.costs.c1,
        "c2": trained.costs.c2,
        "similarity": search.similarity,
        "accuracy_by_similarity": {f"{key:g}": value for key, value in search.accuracies.items()},
        "iterations": len(trained.solution.objectives) - 1,
        "objective": float(trained.solution.objectives[-1]),
        "gap": float(trained.solution.gap),
    }
    return Classifier(layout, trained.model, search.temperature, summary)


def load(state: State) -> Classifier:
    layout, model = Joining(**state["layout"]), LatentModel(**state["model"])
    return Classifier(layout, model, state["temperature"], state["summary"])


def _layout(sample: Sample, settings: LatentSettings) -> Joining:
    kinds = sorted(sample.kinds)
    if not settings.needs_regions:
        return Joining(kinds, [], 0.0)
    located = [kind for kind in kinds if sample.kinds[kind].regions is not None]
    if not located:
        raise WildactError(f"{settings.method} needs candidate regions: give the experiment some")
    return Joining(kinds, located, settings.prior_weight)


def _join(parts: Sequence[Any]) -> Matrix:
    """Several kinds side by side, still of unit length."""
    if len(parts) == 1:
        return parts[0]
    scale = np.float32(np.sqrt(len(parts)))
    if all(sparse.issparse(part) for part in parts):
        return sparse.hstack(parts, format="csr") / scale
    return np.hstack([dense(part) for part in parts]) / scale
