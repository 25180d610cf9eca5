"""A pretrained network's features."""

from typing import Literal

from pydantic import Field

from wildact.settings.base import Settings

Precision = Literal["auto", "float32", "bfloat16"]


class NetworkSettings(Settings):
    model: str = Field(min_length=1)
    window_seconds: float = Field(ge=0.1)
    frames: int = Field(ge=1, le=64)
    close_up: bool
    precision: Precision
