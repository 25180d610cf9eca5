"""Scene flow."""

from pydantic import Field

from wildact.settings.base import Settings


class SceneFlowSettings(Settings):
    max_pixels: int = Field(ge=64 * 48, le=3840 * 2160)
    track_seconds: float = Field(ge=0, le=2)
