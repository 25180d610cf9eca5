"""Found bouts in files that BORIS and ELAN open, for a person to correct."""

import json
import mimetypes
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from pympi.Elan import Eaf, to_adocument

from wildact.annotations.ethogram import Ethogram, read_ethograms
from wildact.annotations.observation import CHECKED, PROPOSED
from wildact.core.subjects import with_subject
from wildact.dataset.ids import folder_name
from wildact.storage.artifact import read_header
from wildact.storage.sealed import SEAL, remove_sealed, write_sealed

_ADVICE = f"{PROPOSED}. Only the stretches that you mark as '{CHECKED}' count as truth."
# A real one would make every run's files differ.
_DATE = "2000-01-01T00:00:00"


@dataclass(frozen=True)
class Proposal:
    """What was found in one recording. `length` is where that ends in its file."""

    clip: str
    video: str
    length: float
    fps: float
    found: Ethogram


def export(bouts: Path, folder: Path) -> list[Path]:
    """A BORIS project of bouts.parquet, and an ELAN file a recording. No correction is touched."""
    found, info = read_ethograms(bouts), read_header(bouts).info
    labels, about = info["classes"], info["about"]
    points = {label for own in about.values() for label in own["points"]}
    proposals = [
        Proposal(clip, video, end, about[clip]["fps"], found[clip])
        for clip, video, _, end in info["recordings"]
    ]
    remove_sealed([*folder.glob("*.boris"), *folder.glob("*.eaf")])
    project = boris_project(proposals, [*labels, CHECKED], points, f"{_ADVICE} {SEAL}")
    return [
        write_sealed(folder / "bouts.boris", project),
        *(write_sealed(folder / f"{folder_name(p.clip)}.eaf", _elan(p, labels)) for p in proposals),
    ]


def boris_project(
    proposals: Sequence[Proposal], labels: Sequence[str], points: Collection[str], description: str
) -> str:
    behaviours: list[dict] = [
        {
            "type": "Point event" if label in points else "State event",
            "key": "c" if label == CHECKED else str(number + 1) * (number < 9),
            "code": label,
            "modifiers": {},
        }
        | dict.fromkeys(("description", "category", "excluded", "coding map"), "")
        for number, label in enumerate(labels)
    ]
    project = {
        "time_format": "hh:mm:ss",
        "project_date": _DATE,
        "project_name": "wildact",
        "project_description": description,
        "project_format_version": "7.0",
        "behaviors_conf": dict(enumerate(behaviours)),
        "observations": {
            each.clip: _boris_observation(each, points, description.removesuffix(SEAL))
            for each in proposals
        },
        "subjects_conf": {
            number: {"key": "", "name": name, "description": ""}
            for number, name in enumerate(sorted({s for p in proposals for s in p.found.subjects}))
        },
        "behavioral_categories": [],
        "independent_variables": {},
        "coding_map": {},
        "behaviors_coding_map": [],
        "converters": {},
    }
    return json.dumps(project)


def _boris_observation(proposal: Proposal, points: Collection[str], description: str) -> dict:
    video = proposal.video
    about = {"length": proposal.length, "fps": proposal.fps, "hasVideo": True, "hasAudio": False}
    return {
        "file": {str(player): [video] * (player == 1) for player in range(1, 9)},
        "type": "MEDIA",
        "date": _DATE,
        "description": description,
        "time offset": 0.0,
        "observation time interval": proposal.found.watched[0].tolist(),
        "events": sorted(_boris_events(proposal.found, points)),
        "independent_variables": {},
        "close_behaviors_between_videos": False,
        "media_info": {key: {video: value} for key, value in about.items()} | {"offset": {"1": 0}},
    }


def _boris_events(found: Ethogram, points: Collection[str]) -> Iterator[list]:
    for subject, own in found.apart().items():
        for bout in own.rows():
            for time in [bout.start] if bout.label in points else [bout.start, bout.end]:
                yield [round(time, 3), subject or "", bout.label, "", ""]


def _elan(proposal: Proposal, labels: Sequence[str]) -> str:
    """A tier for each behaviour, since those may overlap."""
    document = Eaf(author=f"{_ADVICE} {SEAL}")
    document.adocument["DATE"] = f"{_DATE}+00:00"
    document.header["TIME_UNITS"] = "milliseconds"
    document.remove_tier("default")
    kind = mimetypes.guess_type(proposal.video)[0] or "video/*"
    document.add_linked_file(Path(proposal.video).as_uri(), mimetype=kind)
    for subject, own in proposal.found.apart().items():
        tiers = {label: with_subject(label, subject) for label in labels}
        for tier in tiers.values():
            document.add_tier(tier, part=subject)
        for bout in own.rows():
            start, end = round(1000 * bout.start), round(1000 * bout.end)
            document.add_annotation(tiers[bout.label], start, max(end, start + 1), bout.label)
    document.add_tier(CHECKED)
    document.properties = [("lastUsedAnnotationId", document.maxaid)]
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(
        to_adocument(document), "unicode"
    )
