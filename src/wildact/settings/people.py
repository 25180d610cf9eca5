"""Candidate regions from a pretrained detector."""

from pydantic import Field

from wildact.settings.base import Settings
from wildact.settings.network import Precision


class PeopleSettings(Settings):
    model: str = Field(min_length=1)
    classes: tuple[str, ...] = Field(min_length=1)
    pixels: int = Field(ge=128 * 96, le=1920 * 1080)
    interval_seconds: float = Field(gt=0)
    confidence: float = Field(gt=0, lt=1)
    count: int = Field(ge=1, le=100)
    precision: Precision
