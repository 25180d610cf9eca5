"""The one size and rate at which recognition features are computed."""

from pydantic import Field

from wildact.settings.base import Settings


class WorkingSettings(Settings):
    pixels: int = Field(ge=64 * 48, le=1920 * 1080)
    fps: float = Field(gt=0, le=1000)
