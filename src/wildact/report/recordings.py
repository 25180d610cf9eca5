"""The sections of a page about bouts: the report of a training run, or the page of `predict`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from wildact.annotations.ethogram import Ethogram, read_ethograms
from wildact.core.subjects import with_subject
from wildact.dataset.ids import folder_name
from wildact.evaluation.advice import unfamiliar_notes
from wildact.evaluation.metrics import estimates
from wildact.model.samples import ChunkFiles
from wildact.report.agreement import Scores, behaviour_table, headline, recording_table
from wildact.report.content import Cell, Excerpt, Group, Number, Part, Summary, Table, counted
from wildact.report.ethograms import Recording, ethograms
from wildact.storage.artifact import read_artifact, read_header

_SHOWN_TO_CHECK = 15
# Some of any recording is unfamiliar, so a share up to this is not remarked on.
_MUCH = 0.2


@dataclass(frozen=True)
class BoutResult:
    """An experiment's folder. It is `scored` if there were annotations."""

    folder: Path
    scored: bool

    @cached_property
    def info(self) -> dict[str, Any]:
        return read_header(self.folder / "bouts.parquet").info

    @cached_property
    def scores(self) -> Scores:
        return estimates(self.table("metrics")) if self.scored else {}

    @property
    def notes(self) -> list[str]:
        return read_header(self.folder / "metrics.parquet").info["notes"] if self.scored else []

    def table(self, name: str) -> pa.Table:
        return read_artifact(self.folder / f"{name}.parquet")[0]


def summarise_bouts(result: BoutResult, notes: Sequence[str], how: str) -> Summary:
    """`how` says why the scores can be trusted."""
    spans = result.info["recordings"]
    lead = (
        f"{counted(result.table('bouts').num_rows, 'bout')} of "
        f"{counted(len(result.info['classes']), 'behaviour')} found in "
        f"{counted(len(spans), 'recording')}, "
        f"{counted(sum(end - start for *_, start, end in spans) / 60, 'minute')} in all."
    )
    if figures := headline(result.scores):
        lead += (
            f" Scores come from {counted(result.scores['clips', None].value, 'recording')}{how}."
        )
    note = (
        "With 95% intervals. Frame F1 and kappa are means over the behaviours; bout F1 counts all "
        "bouts together."
    )
    strange = unfamiliar_notes(list(unfamiliar_shares(result.table("summary"))), "recording")
    return Summary(lead, note, figures, [*notes, *result.notes, *strange])


def bout_sections(
    results: Sequence[BoutResult],
    truth: Path | None,
    previews: Mapping[str, ChunkFiles],
    folder: Path,
    advice: Sequence[Part] = (),
) -> list[Group]:
    """`previews` are by each clip's folder, under the results `folder`."""
    sections = [
        _scores(results),
        _ethograms(results[0], read_ethograms(truth) if truth else {}, previews, folder),
        _totals(results[0]),
        Group("What to do next", [*advice, *_to_check(results[0])]),
    ]
    return [section for section in sections if section.parts]


def _ethograms(
    result: BoutResult,
    truth: Mapping[str, Ethogram],
    previews: Mapping[str, ChunkFiles],
    results: Path,
) -> Group:
    shares = unfamiliar_shares(result.table("summary"))
    recordings = [
        Recording(
            clip,
            truth.get(clip),
            found,
            ", ".join(filter(None, [_role(result, clip), _strangeness(shares.get(clip))])),
            previews[folder_name(clip)]["preview"],
        )
        for clip, found in read_ethograms(result.folder / "bouts.parquet").items()
    ]
    parts = [ethograms(recordings, ("the annotation", "the model"), results)]
    return Group("Ethograms", parts if recordings else [])


def unfamiliar_shares(summary: pa.Table) -> dict[str, float]:
    """Of the recordings in which much is."""
    rows = summary.select(["clip", "unfamiliar_share"]).to_pylist()
    return {r["clip"]: r["unfamiliar_share"] for r in rows if (r["unfamiliar_share"] or 0) > _MUCH}


def _strangeness(share: float | None) -> str:
    return f"{share:.0%} unfamiliar" if share else ""


def _role(result: BoutResult, clip: str) -> str:
    return "trained on, so not scored" * result.info["about"][clip]["trained_on"]


def _scores(results: Sequence[BoutResult]) -> Group:
    scored = [result for result in results if headline(result.scores)]
    parts: list[Part] = []
    if len(scored) > 1:
        rows: list[list[Cell]] = [
            [each.folder.name, *headline(each.scores).values()] for each in scored
        ]
        header = ["Experiment", *headline(scored[0].scores)]
        parts.append(Table("scores", "Experiments", header, rows))
    for result in scored:
        name = result.folder.name
        title = name * (len(scored) > 1)
        apart = recording_table(f"{name}-recordings", result.table("metrics_by_recording"))
        parts += [
            behaviour_table(f"{name}-behaviours", title, result.table("metrics")),
            Group("Each recording", [apart]),
        ]
    return Group("Scores", parts)


def _totals(result: BoutResult) -> Group:
    rows: list[list[Cell]] = [
        [
            row["clip"],
            _behaviour(row),
            Number(row["count"]),
            Number(row["seconds"], digits=1),
            *(
                None if row[name] is None else Number(scale * row[name], digits=1)
                for name, scale in (("share", 100), ("mean_seconds", 1), ("latency", 1))
            ),
        ]
        for row in result.table("summary").to_pylist()
    ]
    header = ["Recording", "Behaviour", "Bouts", "Time\nseconds", "Share\n%"]
    header += ["Mean bout\nseconds", "Latency\nseconds"]
    table = Table(
        "totals", "", header, rows, "The table `summary` has these with your own columns."
    )
    panels = [Group("Each recording and behaviour", [table])] * bool(rows)
    return Group("Counts and durations", panels + _travel(result))


def _travel(result: BoutResult) -> list[Group]:
    rows: list[list[Cell]] = [
        [
            row["clip"],
            row["subject"],
            *(Number(row[name], digits=1) for name in ("seen_seconds", "distance", "speed")),
            row["unit"],
        ]
        for row in result.table("summary_by_subject").to_pylist()
    ]
    header = ["Recording", "Subject", "Seen\nseconds", "Distance", "Speed\na second", "Unit"]
    return [Group("Each subject's distance and speed", [Table("travel", "", header, rows)])] * bool(
        rows
    )


def _behaviour(row: Mapping[str, Any]) -> str:
    return with_subject(row["label"], row["subject"])


def _to_check(result: BoutResult) -> list[Part]:
    rows = [
        [
            row["clip"],
            Excerpt(row["clip"], row["start"], row["end"]),
            _behaviour(row),
            row["reason"],
        ]
        for row in result.table("to_check").to_pylist()
    ]
    header = ["Recording", "Stretch", "Behaviour", "Why"]
    note = "Correct them in the files in review/, mark each as checked, and train again."
    return [
        Table("to_check", "Most worth checking", header, rows, note, shown=_SHOWN_TO_CHECK)
    ] * bool(rows)
