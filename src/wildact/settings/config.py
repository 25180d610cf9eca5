"""The whole of config.yaml, checked before any work starts."""

import difflib
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, ValidationError, field_validator
from pydantic_core import ErrorDetails

from wildact.dataset.clip import Layout
from wildact.errors import WildactError
from wildact.settings.base import Settings
from wildact.settings.calibration import CalibrationSettings
from wildact.settings.defaults import defaults
from wildact.settings.encoding import EncodingSettings
from wildact.settings.experiment import ExperimentSettings, Name
from wildact.settings.hog3d import Hog3dSettings
from wildact.settings.interest_points import InterestPointSettings
from wildact.settings.latent import LatentSettings
from wildact.settings.motion3d import Motion3dSettings
from wildact.settings.network import NetworkSettings
from wildact.settings.objectness import ObjectnessSettings
from wildact.settings.people import PeopleSettings
from wildact.settings.scene_flow import SceneFlowSettings
from wildact.settings.svm import SvmSettings
from wildact.settings.tracks import TrackSettings
from wildact.settings.tubes import TubeSettings
from wildact.settings.working import WorkingSettings


class Config(Settings):
    # Snakemake turns `results=2024` into a number.
    model_config = ConfigDict(coerce_numbers_to_str=True)

    dataset: str | None
    results: str = Field(min_length=1)
    layout: Layout | None
    boxes: str | None
    run: list[Name]
    seed: int = Field(ge=0, lt=2**31)
    folds: int = Field(ge=2, le=100)
    max_rejected_share: float = Field(ge=0, le=1)
    paper: Literal["hadfield2014", "shapovalova2012"] | None
    own_features: dict[Name, Annotated[str, Field(pattern=r"\{clip\}")]]
    experiments: dict[Name, ExperimentSettings]

    working: WorkingSettings
    calibration: CalibrationSettings
    scene_flow: SceneFlowSettings
    interest_points: InterestPointSettings
    motion3d: Motion3dSettings
    hog3d: Hog3dSettings
    objectness: ObjectnessSettings
    tracks: TrackSettings
    tubes: TubeSettings
    network: NetworkSettings
    people: PeopleSettings
    encodings: dict[Name, EncodingSettings]
    classifiers: dict[Name, Annotated[SvmSettings | LatentSettings, Field(discriminator="method")]]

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
