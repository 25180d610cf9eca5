"""Dense HOG3D."""

from pydantic import Field, PositiveInt

from wildact.settings.base import Settings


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
