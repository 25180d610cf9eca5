"""A whole-clip entry of `classifiers`."""

from typing import Literal

from pydantic import Field, PositiveFloat

from wildact.settings.base import Settings


class SvmSettings(Settings):
    method: Literal["svm"]
    kernel: Literal["linear", "rbf", "chi2", "mixed"]
    loss: Literal["hinge", "squares"]
    c: tuple[PositiveFloat, ...] = Field(min_length=1)
    gamma: tuple[PositiveFloat, ...] = Field(min_length=1)
    folds: int = Field(ge=2, le=20)
