"""What a report is made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from wildact.core.clip import Clip

Paper = Literal["hadfield2014", "shapovalova2012"]


@dataclass(frozen=True)
class Experiment:
    """`summary` is what the classifier chose; `rejected` gives a reason for each clip left out.

    `heat` has each clip's file of evidence, by the clip's folder.
    """

    name: str
    description: str
    predictions: Path
    evidence: Path | None
    metrics: Path
    summary: Mapping[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()
    rejected: Mapping[str, str] = field(default_factory=dict)
    heat: Mapping[str, Path] = field(default_factory=dict)
    suspects: Sequence[Mapping[str, Any]] = ()


@dataclass(frozen=True)
class ClipFiles:
    """A clip and those of its artifacts that exist. `candidates` has a file for each kind."""

    clip: Clip
    footage: Path | None = None
    calibration: Path | None = None
    scene_flow: Path | None = None
    candidates: Mapping[str, Path] = field(default_factory=dict)


@dataclass(frozen=True)
class StageCost:
    """CPU time is summed over the stage's jobs; memory is that of the largest."""

    name: str
    jobs: int
    cpu_seconds: float
    peak_megabytes: float


@dataclass(frozen=True)
class Record:
    """What a run was made with, and what it cost."""

    settings: Mapping[str, Any]
    versions: Mapping[str, str]
    stages: Sequence[StageCost]


@dataclass(frozen=True)
class Findings:
    """`title` names the data set, and `paper` adds that paper's own table to the report."""

    title: str
    experiments: Sequence[Experiment]
    clips: Sequence[ClipFiles]
    rejected: pa.Table
    notes: Sequence[str]
    record: Record
    cross_validated: bool
    rendered_demo: bool
    paper: Paper | None
    seed: int
