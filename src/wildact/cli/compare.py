"""`wildact compare`."""

from pathlib import Path

import pyarrow as pa

from wildact.annotations.pairing import Side, read_sides, together
from wildact.cli.tables import check_replaceable, replace_tables
from wildact.cli.terminal import say
from wildact.evaluation.agreement import score_bouts
from wildact.evaluation.metrics import estimates
from wildact.report.agreement import behaviour_table, headline, in_words, recording_table
from wildact.report.content import Group, Part, Summary
from wildact.report.ethograms import Recording, ethograms
from wildact.report.page import render
from wildact.storage.sealed import write_sealed

_TABLES = ("agreement", "agreement_by_recording")
_SEED = 0


def compare(paths: list[Path], out: Path, fps: float | None) -> None:
    notes: list[str] = []
    pairs = read_sides(paths, fps, notes)
    check_replaceable(out, _TABLES, paths)
    sections: list[Group] = []
    tables: list[list[pa.Table]] = []
    lines = []
    for number, (first, second) in enumerate(pairs, 1):
        upper, lower = together(first, second, notes)
        overall, apart = score_bouts(upper, lower, {}, _SEED)
        tables.append([_named(table, first, second) for table in (overall, apart)])
        title = f"{second.name} against {first.name}"
        lines.append(f"{title}: {in_words(estimates(overall))}")
        strips = [Recording(clip, upper[clip], lower[clip]) for clip in upper]
        parts: list[Part] = [
            behaviour_table(f"behaviours-{number}", "", overall),
            Group("Each recording", [recording_table(f"recordings-{number}", apart)]),
        ]
        sections.append(Group(title, [*parts, ethograms(strips, (first.name, second.name))]))

    replace_tables(
        out, dict(zip(_TABLES, map(pa.concat_tables, zip(*tables, strict=True)), strict=True))
    )
    notes = list(dict.fromkeys(notes))
    figures = headline(estimates(overall)) if len(pairs) == 1 else {}
    lead = "In each pair, the second is scored as if the first were the truth."
    summary = Summary(lead, "With 95% intervals.", figures, notes)
    page = write_sealed(out / "agreement.html", render("Agreement", summary, sections))
    for line in (*notes, *lines, f"Tables: {out / 'agreement.csv'}", f"Page:   {page}"):
        say(line)


def _named(table: pa.Table, first: Side, second: Side) -> pa.Table:
    for column, side in (("second", second), ("first", first)):
        table = table.add_column(0, column, pa.array([side.name] * len(table), pa.string()))
    return table
