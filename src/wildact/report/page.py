"""Lays sections out as one page that opens offline."""

import base64
from collections.abc import Sequence

import jinja2

from wildact.report.content import Ethograms, Excerpt, Group, Number, Summary, clock
from wildact.report.files import Files
from wildact.storage.sealed import SEAL


def render(
    title: str, summary: Summary, sections: Sequence[Group], files: Files | None = None
) -> str:
    """With `files`, each table and chart names its own."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wildact.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.filters["clock"] = clock
    environment.tests["figure"] = lambda cell: isinstance(cell, Number)
    environment.tests["excerpt"] = lambda cell: isinstance(cell, Excerpt)
    plays = any(isinstance(part, Ethograms) for section in sections for part in section.parts)
    return environment.get_template("report.html").render(
        title=title, summary=summary, sections=sections, files=files, plays=plays, seal=SEAL
    )
