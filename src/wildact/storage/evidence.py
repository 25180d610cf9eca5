"""One clip's evidence on disk: its boxes and its heat map."""

from dataclasses import asdict
from pathlib import Path

from wildact.core.evidence import Evidence, Heat
from wildact.storage.artifact import Artifact
from wildact.storage.state import read_state, write_state


def write_evidence(target: Artifact, evidence: Evidence) -> None:
    write_state(target, asdict(evidence))


def read_evidence(path: Path) -> Evidence:
    state = read_state(path)
    return Evidence(heat=Heat(**state.pop("heat")), **state)
