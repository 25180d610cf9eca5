"""One entry of `encodings`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from wildact.settings.base import Settings

Divisions = Annotated[int, Field(ge=1, le=16)]


class EncodingSettings(Settings):
    method: Literal["words", "fisher", "mean", "ranges"]
    size: int = Field(ge=1, le=40_000)
    dimensions: int | None = Field(ge=1)
    whiten: bool
    position: float = Field(ge=0, le=100)
    clip_time: float = Field(default=0, ge=0, le=100)
    bin_seconds: float | None = Field(default=0.5, ge=0.01)
    blocks: tuple[tuple[Divisions, Divisions, Divisions], ...] = Field(min_length=1)
    trend: float = Field(default=0, ge=0, le=10)
    layout: float = Field(default=0, ge=0, le=10)
    root: bool
    mirror: bool | Literal["difference"]
    every: int = Field(default=1, ge=1)

    @model_validator(mode="after")
    def _check_ranges(self) -> Self:
        signed = self.trend or self.layout or self.mirror == "difference"
        if self.method == "ranges" and (self.root or signed):
            raise ValueError(
                "the method ranges takes no `root`, `trend`, `layout` or mirror `difference`"
            )
        return self
