"""What went into a run, what it left out, and what it cost."""

from collections import Counter
from collections.abc import Sequence

import yaml

from wildact.core.clip import Split
from wildact.report.content import Cell, Group, Listing, Number, Part, Table, counted
from wildact.report.findings import Findings, Record, StageCost
from wildact.storage.artifact import read_header


def rejected_section(findings: Findings) -> Group:
    affected: dict[str, list[str]] = {}
    for experiment in findings.experiments:
        for clip in experiment.rejected:
            affected.setdefault(clip, []).append(experiment.name)
    rows = []
    for row in findings.rejected.to_pylist():
        names = affected.get(row["clip"], [])
        partly = 0 < len(names) < len(findings.experiments)
        rows.append(
            [row["clip"], row["reason"], ", ".join(names) if partly else "every experiment"]
        )
    if not rows:
        return Group("Rejected clips")
    note = "Repair a file and run the same command again to bring its clip back."
    table = Table("rejected", "", ["Clip", "Cause", "Left out of"], rows)
    return Group("Rejected clips", [table], note)


def damaged_section(findings: Findings) -> Group:
    rows = []
    for files in findings.clips:
        if files.footage and (count := read_header(files.footage).info.get("damaged_frames")):
            rows.append((files.clip.id, Number(count)))
    table = Table("damaged", "", ["Clip", "Damaged frames"], rows)
    note = f"Some frames did not decode cleanly in {counted(len(rows), 'clip')}, used all the same."
    return Group("Damaged frames", [table] if rows else [], note)


def record_section(record: Record, about_the_data: Group) -> Group:
    versions = Table("versions", "", ["Software", "Version"], list(record.versions.items()))
    settings = yaml.safe_dump(
        dict(record.settings), sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    parts: list[Part] = [
        Group("Time for each stage", [_stages(record.stages)], unfolded=True),
        about_the_data,
        Group("Settings", [Listing(settings)]),
        Group("Versions", [versions]),
    ]
    return Group("This run", parts)


def _stages(stages: Sequence[StageCost]) -> Table:
    costs = [(s.name, s.jobs, s.cpu_seconds, s.peak_megabytes) for s in stages]
    costs.sort(key=lambda cost: -cost[2])
    peak = max((stage.peak_megabytes for stage in stages), default=0)
    costs.append(("All stages", sum(c[1] for c in costs), sum(c[2] for c in costs), peak))
    rows: list[list[Cell]] = [
        [name, Number(jobs), Number(seconds, digits=1), Number(megabytes)]
        for name, jobs, seconds, megabytes in costs
    ]
    header = ["Stage", "Tasks", "CPU time\nseconds", "Peak memory\nMB"]
    return Table("stages", "", header, rows, style="totalled")


def census(findings: Findings) -> Group:
    counts = Counter((files.clip.label, files.clip.split) for files in findings.clips)
    labels = sorted({label for label, _ in counts}, key=lambda label: (label is None, label or ""))
    headings: dict[Split | None, str] = {"train": "Training", "test": "Test", None: "Clips"}
    splits = [split for split in headings if any(split == used for _, used in counts)]
    rows: list[list[Cell]] = [
        [label or "(no label)", *(Number(counts[label, split]) for split in splits)]
        for label in labels
    ]
    header = ["Class", *(headings[split] for split in splits)]
    return Group("Clips in each class", [Table("clips", "", header, rows)])
