"""The settings of the stages that look at frames, in the order of config.yaml."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from wildact.settings.base import Settings


class WorkingSettings(Settings):
    pixels: int = Field(ge=64 * 48, le=1920 * 1080)
    fps: float = Field(gt=0, le=1000)


class CalibrationSettings(Settings):
    method: Literal["bundle", "paper"]
    repetitions: int = Field(ge=1, le=100_000)
    match_frames: int = Field(ge=1, le=1000)
    quick_matches: bool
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


class SceneFlowSettings(Settings):
    max_pixels: int = Field(ge=64 * 48, le=3840 * 2160)
    track_seconds: float = Field(ge=0, le=2)
    every_frame: bool = True


class InterestPointSettings(Settings):
    detector: Literal["dense", "harris3.5d", "harris4d"]
    per_frame: int = Field(ge=1, le=2000)
    spacing: float = Field(gt=0, le=0.5)
    min_speed: float = Field(ge=0)


class Motion3dSettings(Settings):
    size: float = Field(gt=0, le=2)
    seconds: float = Field(ge=0, le=4)
    angles: Literal["spherical", "equal_area", "printed"]
    camera_motion: Literal["remove", "keep"]
    min_speed: float = Field(ge=0)


class Hog3dSettings(Settings):
    smallest_px: float = Field(ge=12)
    scales: int = Field(ge=1, le=12)
    cell_frames: tuple[PositiveInt, ...] = Field(min_length=1)
    stride_cells: int = Field(ge=1, le=4)
    stride_frames: int = Field(ge=1)
    speed_px: float = Field(gt=0)
    stabilise: bool
    still_weight: float = Field(ge=0, le=1)
    sample_share: float | None = Field(gt=0, le=1)


class ObjectnessSettings(Settings):
    regions: int = Field(ge=1, le=500)
    key_fps: float = Field(gt=0, le=1000)
    boxes: int = Field(ge=1, le=256)  # linking keeps their indices as bytes
    box_overlap: float = Field(gt=0, le=1)
    size_power: float
    bandwidth_quantile: float = Field(gt=0, lt=1)
    colour_weight: float = Field(ge=0)
    region_overlap: float = Field(gt=0, le=1)
    motion: bool
    framing: bool


class TrackSettings(Settings):
    flow: Literal["coarse", "medium", "brisk", "sharp", "fine"]
    skip_still: bool
    seconds: float = Field(gt=0, le=4)
    patches: tuple[Annotated[int, Field(ge=12, le=512)], ...] = Field(min_length=1)
    per_second: int = Field(ge=10, le=20_000)
    min_speed: float = Field(gt=0)


class TubeSettings(Settings):
    own_flow: bool
    area: float = Field(ge=0.05, le=1)
    rate: float = Field(gt=0, le=1)
    actors: int = Field(ge=1, le=16)
    valley: float = Field(ge=0, lt=1)
    memories: tuple[PositiveFloat, ...] = Field(min_length=1)
    thresholds: tuple[Annotated[float, Field(gt=0, lt=1)], ...] = Field(min_length=1)


Precision = Literal["auto", "float32", "bfloat16"]


class PretrainedSettings(Settings):
    model: str = Field(min_length=1)
    revision: str | None = None
    digest: str | None = None
    rescale: bool = True
    precision: Precision


class NetworkSettings(PretrainedSettings):
    window_seconds: float = Field(ge=0.1)
    frames: int = Field(ge=1, le=64)
    close_up: bool
    at_key_frames: bool = True


class PeopleSettings(PretrainedSettings):
    classes: tuple[str, ...] = Field(min_length=1)
    pixels: int = Field(ge=128 * 96, le=1920 * 1080)
    interval_seconds: float = Field(gt=0)
    confidence: float = Field(gt=0, lt=1)
    count: int = Field(ge=1, le=100)
