"""Candidates that follow what moves."""

from typing import Annotated

from pydantic import Field, PositiveFloat

from wildact.settings.base import Settings


class TubeSettings(Settings):
    area: float = Field(ge=0.05, le=1)
    rate: float = Field(gt=0, le=1)
    actors: int = Field(ge=1, le=16)
    memories: tuple[PositiveFloat, ...] = Field(min_length=1)
    thresholds: tuple[Annotated[float, Field(gt=0, lt=1)], ...] = Field(min_length=1)
