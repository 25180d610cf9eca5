"""Write the report: one page that opens offline, and its parts as files beside it."""

from collections.abc import Sequence
from pathlib import Path

from wildact.report.charts import chart_style
from wildact.report.content import Group
from wildact.report.evidence import Showcase
from wildact.report.experiments import experiments_section
from wildact.report.files import Files
from wildact.report.findings import Findings
from wildact.report.page import render
from wildact.report.papers import papers_section
from wildact.report.record import census, damaged_section, record_section, rejected_section
from wildact.report.results import Result
from wildact.report.scores import classes_section, scores_section
from wildact.report.stereo import stereo_section
from wildact.report.summary import summarise
from wildact.storage.atomic import write_text

FOLDER = "report"


def write_report(findings: Findings, path: Path) -> None:
    """Replace the page at `path`, and the folder `report` beside it. It needs an experiment."""
    results = [Result(experiment, rank) for rank, experiment in enumerate(findings.experiments)]
    with chart_style():
        sections = [section for section in _sections(findings, results) if section.parts]
    files = Files(path.parent / FOLDER, sections)
    write_text(path, render(findings.title, summarise(findings, results), sections, files))


def _sections(findings: Findings, results: Sequence[Result]) -> list[Group]:
    scored = [result for result in results if result.outcomes.clips]
    showcase = Showcase(results, {files.clip.id: files for files in findings.clips})
    return [
        *([scores_section(findings, scored)] if scored else []),
        showcase.section(),
        *([classes_section(scored)] if scored else []),
        experiments_section(results, showcase.other_experiments()),
        papers_section(scored, findings.paper),
        stereo_section(showcase.sample_clips),
        rejected_section(findings),
        damaged_section(findings),
        record_section(findings.record, census(findings)),
    ]
