"""Shapovalova's candidate regions."""

from pydantic import Field

from wildact.settings.base import Settings


class ObjectnessSettings(Settings):
    regions: int = Field(ge=1, le=500)
    key_fps: float = Field(gt=0, le=1000)
    boxes: int = Field(ge=1, le=256)  # linking keeps their indices as bytes
    bandwidth_quantile: float = Field(gt=0, lt=1)
    motion: bool
    framing: bool
