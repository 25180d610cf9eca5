"""Gather a run on annotated recordings into the report."""

from wildact.model.file import read_model
from wildact.model.spans import read_spans
from wildact.report.bout_training import curve_parts, rejected_recordings
from wildact.report.build import FOLDER
from wildact.report.choices import chosen_parts
from wildact.report.content import Group
from wildact.report.files import Files
from wildact.report.page import render
from wildact.report.record import record_section
from wildact.report.recordings import BoutResult, bout_sections, summarise_bouts
from wildact.storage.artifact import read_artifact, read_header
from wildact.storage.atomic import write_text
from wildact.workflow.order import Order
from wildact.workflow.reporting import replacing_report, run_record


def run(order: Order) -> None:
    given = order.input
    results = [BoutResult(path.parent, scored=True) for path in given.bouts]
    leader, model = results[0], read_model(given.models[0])
    chosen = model.classifiers["label"]["summary"]
    previews = order.by_clip(given.previews)
    record = run_record(order, [*given.models, *given.metrics, *given.previews, given.rejected])
    sections = [
        *bout_sections(results, given.truth, previews, order.results, curve_parts(chosen)),
        rejected_recordings(read_artifact(given.rejected)[0]),
        record_section(
            record, Group("What training chose", chosen_parts("chosen", chosen), unfolded=True)
        ),
    ]
    sections = [section for section in sections if section.parts]
    how = " that played no part in training"
    if any(span.fold is not None for span in read_spans(given.spans)):
        how = ", each searched by a model that was not trained on its group"
    notes = [*order.params.notes, *read_header(given.spans).info["notes"]]
    notes += [note for codebook in model.codebooks.values() for note in codebook["notes"]]
    summary = summarise_bouts(leader, notes, how)
    with replacing_report(order, record) as page:
        files = Files(page.parent / FOLDER, sections)
        write_text(page, render(order.params.title, summary, sections, files))
