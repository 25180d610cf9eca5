"""The entries of `classifiers`: the whole-clip SVM, that of bouts, and the latent ones."""

from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from wildact.settings.base import Settings


class SvmSettings(Settings):
    method: Literal["svm"]
    kernel: Literal["linear", "rbf", "chi2", "mixed"]
    loss: Literal["hinge", "squares"]
    c: tuple[PositiveFloat, ...] = Field(min_length=1)
    gamma: tuple[PositiveFloat, ...] = Field(min_length=1)
    folds: int = Field(ge=2, le=20)


class BoutSettings(Settings):
    method: Literal["bouts"]
    pooling_seconds: float = Field(ge=0)
    dimensions: int = Field(ge=1, le=256)
    context_seconds: tuple[PositiveFloat, ...] = Field(min_length=1, max_length=10)
    ridge: tuple[PositiveFloat, ...] = Field(min_length=1)
    trees: int = Field(default=400, ge=0, le=10_000)
    folds: int = Field(ge=2, le=20)
    most_behaviours: int = Field(ge=1, le=1000)


class LatentSettings(Settings):
    method: Literal["global", "lsvm", "sclsvm"]
    c1: float = Field(gt=0)
    similarity: tuple[NonNegativeFloat, ...] = Field(min_length=1)
    contrast: float = Field(ge=0)
    prior_weight: float = Field(ge=0)
    start: Literal["typical", "neutral"] = "typical"
    folds: int = Field(ge=0)
    largest_decomposed: int = Field(ge=0)
    tolerance: float = Field(gt=0)
    iterations: int = Field(ge=1)

    @property
    def needs_regions(self) -> bool:
        return self.method != "global"

    @model_validator(mode="after")
    def _check_similarity(self) -> Self:
        if self.method != "sclsvm" and any(self.similarity):
            raise ValueError(f"{self.method} has no similarity term: use the method sclsvm")
        if len(self.similarity) > 1 and self.folds < 2:
            raise ValueError("choosing among several values of similarity needs at least 2 folds")
        return self
