"""The similarity constrained latent SVM of Shapovalova et al. (ECCV 2012), as an estimator."""

from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import normalize
from sklearn.utils import check_array, check_consistent_length, check_scalar, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from wildact.classifiers.bags import Bag, Bags
from wildact.classifiers.folds import assign_folds
from wildact.classifiers.latent_search import search_similarity
from wildact.classifiers.latent_training import Hyperparameters, Trainer


class SCLSVM(ClassifierMixin, BaseEstimator):
    """Learns classes from labels alone, and finds the candidate region that supports each.

    X is a list with one item for each sample. R may differ from sample to sample. An item is

    - `regions`, an (R, E) array or sparse matrix with a row for each candidate;
    - `(whole, regions)`, with a (D,) vector for the whole sample;
    - `(whole, regions, bonus)`, with (R,) values that are added to the candidates' scores.

    Parameters
    ----------
    C1 : the weight of margin violations.
    C2 : the weight of likeness between a class's regions. 0 gives the latent SVM. "auto"
        cross-validates C2·(class size − 1)/C1 over `similarities`, in `cv` folds.
    contrast : the penalty on likeness to other classes' regions. At 1, a region's mean likeness
        to other classes costs as much as that to its own class earns.
    start : "typical" begins with each sample's region that is most like its class's, and
        "neutral" with no weight on regions.
    largest_decomposed : classes with more samples use coordinate ascent alone.
    normalise : scale `whole` and each region to unit length, which the method assumes.
    tol, max_iter : NRBM stops at a gap of tol·‖w‖², or after that many iterations.
    random_state : shuffles the folds. Training itself draws no random numbers.

    Attributes
    ----------
    classes_ : (C,) labels, in the order of the scores.
    whole_coef_, region_coef_ : (C, D) and (C, E) weights.
    regions_ : (N,), the candidate chosen in each training sample.
    C2_ : the C2 used. cv_accuracy_ : each similarity's mean per-class accuracy.
    objective_, n_iter_ : Eq. 6 at the result, and the iterations it took.
    """

    def __init__(
        self,
        C1: float = 100.0,
        C2: float | Literal["auto"] = "auto",
        *,
        similarities: Sequence[float] = (0.01, 0.1, 1.0),
        cv: int = 3,
        contrast: float = 0.0,
        start: Literal["typical", "neutral"] = "typical",
        largest_decomposed: int = 100,
        normalise: bool = True,
        tol: float = 0.01,
        max_iter: int = 150,
        random_state: int = 0,
    ) -> None:
        self.C1 = C1
        self.C2 = C2
        self.similarities = similarities
        self.cv = cv
        self.contrast = contrast
        self.start = start
        self.largest_decomposed = largest_decomposed
        self.normalise = normalise
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Iterable[Any], y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Samples that share a value of `groups` stay together in cross-validation."""
        hyper = self._hyper()
        bags = self._bags(X)
        y = column_or_1d(y)
        check_consistent_length(bags, y, groups)
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("y has one class; at least two are needed")
        search = None
        if self.C2 == "auto":
            groups = np.arange(len(labels)) if groups is None else groups
            folds = assign_folds(labels, groups, self.cv, self.random_state)
            search = search_similarity(bags, labels, folds, self.similarities, hyper)
        trainer = Trainer(bags, labels, hyper)
        self.C2_ = trainer.c2_for(search.similarity) if search else float(self.C2)
        self.cv_accuracy_ = search.accuracies if search else {}
        trained = trainer.train(self.C2_)
        self.classes_, self.regions_, self.model_ = classes, trained.choice, trained.model
        self.whole_coef_ = trained.model.whole_weights
        self.region_coef_ = trained.model.region_weights
        self.objective_ = trained.solution.objectives[-1]
        self.n_iter_ = len(trained.solution.objectives) - 1
        return self

    def class_scores(self, X: Iterable[Any]) -> NDArray[np.float32]:
        """(N, C): each class's score at its best region."""
        bags = self._stack(X)
        return self.model_.scores(bags)

    def decision_function(self, X: Iterable[Any]) -> NDArray[np.float32]:
        """`class_scores`, or for two classes the (N,) lead of the second, as in scikit-learn."""
        scores = self.class_scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict(self, X: Iterable[Any]) -> NDArray:
        best = self.class_scores(X).argmax(axis=1)
        return self.classes_[best]

    def locate(self, X: Iterable[Any], y: ArrayLike | None = None) -> NDArray[np.intp]:
        """(N,): the candidate that best supports label y, by default the predicted one."""
        bags = self._stack(X)
        return self.model_.locate(bags, self._class_numbers(bags, y))

    def roi_similarity(self, X: Iterable[Any], y: ArrayLike | None = None) -> NDArray[np.float32]:
        """(N,): that candidate's mean likeness to those chosen in the label's training samples."""
        bags = self._stack(X)
        return self.model_.roi_similarity(bags, self._class_numbers(bags, y))

    def _hyper(self) -> Hyperparameters:
        for name in ("C1", "tol"):
            check_scalar(getattr(self, name), name, Real, min_val=0, include_boundaries="neither")
        for name, least in (("cv", 2), ("largest_decomposed", 0), ("max_iter", 1)):
            check_scalar(getattr(self, name), name, Integral, min_val=least)
        check_scalar(self.contrast, "contrast", Real, min_val=0)
        if self.C2 != "auto" and not (isinstance(self.C2, Real) and 0 <= self.C2 < np.inf):
            raise ValueError(f'C2 must be "auto" or a number of at least 0, not {self.C2!r}')
        if not len(self.similarities) or min(self.similarities) < 0:
            raise ValueError(f"similarities must be numbers of at least 0: {self.similarities!r}")
        if self.start not in ("typical", "neutral"):
            raise ValueError(f'start must be "typical" or "neutral", not {self.start!r}')
        return Hyperparameters(
            self.C1, self.contrast, self.largest_decomposed, self.tol, self.max_iter, self.start
        )

    def _bags(self, X: Iterable[Any], widths: tuple[int, int] | None = None) -> list[Bag]:
        bags = []
        for number, item in enumerate(X):
            try:
                bag = _read_item(item, self.normalise)
            except (TypeError, ValueError) as error:
                raise ValueError(f"sample {number}: {error}") from error
            found = len(bag.whole), bag.regions.shape[1]
            widths = widths or found
            if found != widths:
                raise ValueError(
                    f"sample {number} has {found[0]} whole and {found[1]} region features, "
                    f"but {widths[0]} and {widths[1]} are expected"
                )
            bags.append(bag)
        if not bags:
            raise ValueError("X has no samples")
        return bags

    def _stack(self, X: Iterable[Any]) -> Bags:
        check_is_fitted(self)
        return Bags.stack(self._bags(X, (self.whole_coef_.shape[1], self.region_coef_.shape[1])))

    def _class_numbers(self, bags: Bags, y: ArrayLike | None) -> NDArray[np.intp]:
        if y is None:
            return self.model_.scores(bags).argmax(axis=1)
        labels = column_or_1d(y)
        check_consistent_length(bags.bonus, labels)
        if unknown := set(labels.tolist()) - set(self.classes_.tolist()):
            raise ValueError(f"y has labels that were not in training: {sorted(unknown)}")
        return np.searchsorted(self.classes_, labels)


def _read_item(item: Any, normalise: bool) -> Bag:
    parts: tuple[Any, ...] = item if isinstance(item, tuple) else (None, item)
    if len(parts) not in (2, 3):
        raise ValueError("a tuple must be (whole, regions) or (whole, regions, bonus)")
    whole, regions = parts[:2]
    bonus = parts[2] if len(parts) == 3 else None
    if np.ndim(regions) != 2 or not np.shape(regions)[0]:
        raise ValueError(
            f"regions must have the shape (candidates, features), with at least one candidate, "
            f"not {np.shape(regions)}"
        )
    regions = check_array(regions, accept_sparse="csr", dtype=np.float32, input_name="regions")
    whole = np.zeros(0, np.float32) if whole is None else _read_vector(whole, "whole")
    count = regions.shape[0]
    bonus = np.zeros(count, np.float32) if bonus is None else _read_vector(bonus, "bonus")
    if len(bonus) != count:
        raise ValueError(f"bonus has {len(bonus)} values for {count} candidates")
    if normalise:
        whole, regions = whole / (np.linalg.norm(whole) or 1), normalize(regions)
    return Bag(whole, sparse.csr_array(regions) if sparse.issparse(regions) else regions, bonus)


def _read_vector(values: Any, name: str) -> NDArray[np.float32]:
    values = values.toarray() if sparse.issparse(values) else values
    vector = check_array(values, ensure_2d=False, dtype=np.float32, input_name=name)
    if vector.ndim > 1 and len(vector) > 1:
        raise ValueError(f"{name} must be one vector, but has the shape {vector.shape}")
    return vector.ravel()
