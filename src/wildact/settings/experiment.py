"""One entry of `experiments`."""

from typing import Annotated

from pydantic import Field, StringConstraints

from wildact.settings.base import Settings

# Names become paths and wildcards.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_-]{0,63}$")]


class HeadSettings(Settings):
    """Features, their encoding (one for all, or one each) and a classifier."""

    features: list[Name] = Field(min_length=1)
    stereo_features: list[Name] = Field(default_factory=list)
    encoding: Name | dict[Name, Name]
    regions: list[Name] = Field(default_factory=list)
    classifier: Name


class ExperimentSettings(HeadSettings):
    """The head that gives the label and, where that one is not latent, a head for the evidence."""

    description: str = ""
    evidence: HeadSettings | None = None
    on_request: bool = False
