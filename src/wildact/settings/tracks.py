"""Features along point tracks."""

from typing import Annotated, Literal

from pydantic import Field

from wildact.settings.base import Settings


class TrackSettings(Settings):
    flow: Literal["coarse", "medium", "sharp", "fine"]
    seconds: float = Field(gt=0, le=4)
    patches: tuple[Annotated[int, Field(ge=12, le=512)], ...] = Field(min_length=1)
    per_second: int = Field(ge=10, le=20_000)
    min_speed: float = Field(gt=0)
