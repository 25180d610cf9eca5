"""Hadfield's motion descriptors."""

from typing import Literal

from pydantic import Field

from wildact.settings.base import Settings


class Motion3dSettings(Settings):
    size: float = Field(gt=0, le=2)
    seconds: float = Field(ge=0, le=4)
    angles: Literal["spherical", "equal_area", "printed"]
    camera_motion: Literal["remove", "keep"]
