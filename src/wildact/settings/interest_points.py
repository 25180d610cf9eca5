"""Interest points."""

from typing import Literal

from pydantic import Field

from wildact.settings.base import Settings


class InterestPointSettings(Settings):
    detector: Literal["dense", "harris3.5d", "harris4d"]
    per_frame: int = Field(ge=1, le=2000)
    spacing: float = Field(gt=0, le=0.5)
    min_speed: float = Field(ge=0)
