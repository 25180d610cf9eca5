"""Write the report: one page that opens offline, and its parts as files beside it."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2

from wildact.report.charts import chart_style
from wildact.report.content import Group, Number
from wildact.report.evidence import Showcase
from wildact.report.experiments import experiments_section
from wildact.report.files import Files
from wildact.report.findings import Findings
from wildact.report.papers import papers_section
from wildact.report.record import damaged_section, record_section, rejected_section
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
    page = _template().render(
        title=findings.title, summary=summarise(findings, results), sections=sections, files=files
    )
    write_text(path, page)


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
        record_section(findings),
    ]


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wildact.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.tests["figure"] = lambda cell: isinstance(cell, Number)
    return environment.get_template("report.html")
