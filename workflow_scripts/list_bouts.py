"""Gather the recordings' timelines into an experiment's tables."""

import pyarrow as pa
from natsort import natsorted

from wildact.annotations.ethogram import read_ethograms
from wildact.dataset.media import as_text
from wildact.model.rejections import check_share, usable
from wildact.storage.artifact import open_artifact
from wildact.storage.results import with_own_columns
from wildact.timeline import tables
from wildact.timeline.timeline import read_timeline
from wildact.workflow.order import Order

MOST_TO_CHECK = 50


def run(order: Order) -> None:
    params = order.params
    rows = {row["id"]: row for _, row in params.clips}
    paths = dict(zip(rows, order.input.timelines, strict=True))
    about, rejected = usable(paths, lambda path: open_artifact(path)[1])
    if params.max_rejected_share is not None:
        check_share(rejected, params.total, "recordings", params.max_rejected_share)
    classes = natsorted(sorted({name for each in about.values() for name in each["classes"]}))
    truth = read_ethograms(order.input.truth) if order.input.truth else {}
    videos = {clip: as_text(rows[clip]["source"]["video"]) for clip in about}

    schemas = tables.BOUTS, tables.SUMMARY, tables.SUMMARY_BY_TIME, tables.TO_CHECK
    found: list[list[dict]] = [[] for _ in schemas]
    for clip, own in about.items():
        timeline, _ = read_timeline(paths[clip])
        made = (
            tables.bout_rows(timeline),
            tables.summary_rows(timeline, classes, own["span"]),
            tables.summary_rows(timeline, classes, own["span"], params.summary_seconds),
            tables.doubtful_rows(timeline, truth.get(clip)),
        )
        for gathered, new in zip(found, made, strict=True):
            gathered += (row | {"clip": clip, "video": videos[clip]} for row in new)
    found[-1] = tables.most_worth_checking(found[-1], MOST_TO_CHECK)

    columns = {clip: row["columns"] for clip, row in rows.items()}
    bouts, *others = (
        with_own_columns(pa.Table.from_pylist(gathered, schema), columns)
        for gathered, schema in zip(found, schemas, strict=True)
    )
    steps = (tables.timeline_table(c, read_timeline(paths[c])[0], classes) for c in about)
    order.outputs[1].write(tables.timeline_schema(classes), steps)
    for output, table in zip(order.outputs[2:], others, strict=True):
        output.write(table.schema, [table])
    info = {
        "recordings": [[clip, videos[clip], *own["span"]] for clip, own in about.items()],
        "about": about,
        "classes": classes,
        "rejected": rejected,
    }
    order.output.write(bouts.schema, [bouts], info)
