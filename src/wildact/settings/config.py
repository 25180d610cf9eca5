"""The whole of config.yaml, checked before any work starts."""

import difflib
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, StringConstraints, ValidationError, field_validator
from pydantic_core import ErrorDetails

from wildact.core.clip import Layout
from wildact.core.errors import WildactError
from wildact.settings.base import Settings
from wildact.settings.defaults import defaults
from wildact.settings.encoding import EncodingSettings
from wildact.settings.stages import (
    CalibrationSettings,
    Hog3dSettings,
    InterestPointSettings,
    Motion3dSettings,
    NetworkSettings,
    ObjectnessSettings,
    PeopleSettings,
    SceneFlowSettings,
    TrackSettings,
    TubeSettings,
    WorkingSettings,
)
from wildact.settings.svm import BoutSettings, LatentSettings, SvmSettings

# Names become paths and wildcards.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_-]{0,63}$")]
ClassifierSettings = Annotated[
    SvmSettings | LatentSettings | BoutSettings, Field(discriminator="method")
]


class HeadSettings(Settings):
    """Features, their encoding (one for all, or one each) and a classifier."""

    features: list[Name] = Field(min_length=1)
    stereo_features: list[Name] = Field(default_factory=list)
    optional_features: list[Name] = Field(default_factory=list)
    encoding: Name | dict[Name, Name]
    regions: list[Name] = Field(default_factory=list)
    classifier: Name


class EvidenceSettings(Settings):
    # Configs of release 0.1 also name a model here, whose work the label's classifier now does.
    model_config = ConfigDict(extra="ignore")

    regions: list[Name] = Field(min_length=1)


class ExperimentSettings(HeadSettings):
    """The head that gives the label and, where that one is not latent, candidates for the evidence.

    With annotations, `bouts` takes their place.
    """

    description: str = ""
    evidence: EvidenceSettings | None = None
    bouts: HeadSettings | None = None
    on_request: bool = False


class Config(Settings):
    # Snakemake turns `results=2024` into a number.
    model_config = ConfigDict(coerce_numbers_to_str=True)

    dataset: str | Annotated[list[str], Field(min_length=1)] | None
    annotations: str | list[str] | None
    model: str | None
    timeline: bool
    network_copies: list[str]
    results: str = Field(min_length=1)
    layout: Layout | None
    boxes: str | None
    run: list[Name]
    seed: int = Field(ge=0, lt=2**31)
    folds: int = Field(ge=2, le=100)
    summary_seconds: float = Field(ge=1)
    max_rejected_share: float = Field(ge=0, le=1)
    paper: Literal["hadfield2014", "shapovalova2012"] | None
    own_features: dict[Name, Annotated[str, Field(pattern=r"\{(clip|stem)\}")]]
    experiments: dict[Name, ExperimentSettings]

    chunk_seconds: float | None = Field(ge=1)
    working: WorkingSettings
    calibration: CalibrationSettings
    scene_flow: SceneFlowSettings
    interest_points: InterestPointSettings
    motion3d: Motion3dSettings
    hog3d: Hog3dSettings
    objectness: ObjectnessSettings
    tracks: TrackSettings
    sparse_tracks: TrackSettings
    tubes: TubeSettings
    network: NetworkSettings
    people: PeopleSettings
    encodings: dict[Name, EncodingSettings]
    classifiers: dict[Name, ClassifierSettings]

    @field_validator("run", mode="before")
    @classmethod
    def _split_names(cls, names: Any) -> Any:
        return names.replace(",", " ").split() if isinstance(names, str) else names or []


def load_config(overrides: Mapping[str, Any]) -> Config:
    """The defaults with `overrides` laid over them."""
    known = defaults()
    try:
        return Config(**{str(key): value for key, value in overlay(known, overrides).items()})
    except ValidationError as error:
        problems = dict.fromkeys(_explain(problem, known) for problem in error.errors())
        raise WildactError("config: " + "; ".join(problems)) from None


def overlay(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in overrides.items():
        old = merged.get(key)
        if isinstance(old, Mapping) and (value is None or isinstance(value, Mapping)):
            # A heading whose lines are all commented out is None, and changes nothing.
            merged[key] = overlay(old, value or {})
        else:
            merged[key] = value
    return merged


def suggestion(word: str, choices: Any) -> str:
    close = difflib.get_close_matches(word.lower(), list(choices), n=1)
    return f" (did you mean '{close[0]}'?)" if close else ""


def _explain(problem: ErrorDetails, known: Mapping[str, Any]) -> str:
    place = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return f"unknown key '{place}'{suggestion(str(problem['loc'][-1]), set(_keys(known)))}"
    if problem["type"] == "missing":
        return f"'{place}' is missing"
    return f"'{place}' is {problem['input']!r}: {problem['msg']}"


def _keys(tree: Mapping[str, Any]) -> Iterator[str]:
    for key, value in tree.items():
        yield key
        if isinstance(value, Mapping):
            yield from _keys(value)
