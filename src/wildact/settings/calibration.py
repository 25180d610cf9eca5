"""Stereo calibration."""

from typing import Literal, Self

from pydantic import Field, model_validator

from wildact.settings.base import Settings


class CalibrationSettings(Settings):
    method: Literal["bundle", "paper"]
    repetitions: int = Field(ge=1, le=100_000)
    match_frames: int = Field(ge=1, le=1000)
    max_frames: int = Field(ge=1, le=2000)
    max_pixels: int = Field(ge=160 * 120, le=3840 * 2160)
    corners: int = Field(ge=50, le=5000)
    prior_focal_low: float = Field(ge=0.1, le=100)
    prior_focal_high: float = Field(ge=0.1, le=100)
    check_step: bool

    @model_validator(mode="after")
    def _prior_rises(self) -> Self:
        if self.prior_focal_low >= self.prior_focal_high:
            raise ValueError("prior_focal_low must be less than prior_focal_high")
        return self
