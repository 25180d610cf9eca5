"""Gather the recordings' timelines into an experiment's tables."""

from collections.abc import Iterator

import pyarrow as pa
from natsort import natsorted

from wildact.annotations.ethogram import read_ethograms
from wildact.dataset.media import as_text
from wildact.model.rejections import check_share, usable
from wildact.storage.artifact import open_artifact, read_artifact
from wildact.storage.results import with_own_columns
from wildact.subjects.travel import Travel
from wildact.timeline import tables
from wildact.timeline.timeline import read_timelines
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

    travels = dict(zip(rows, order.input.travel, strict=False))
    travels, _ = usable(travels, lambda path: read_artifact(path)[0].to_pylist())

    found: dict[str, list[dict]] = {name: [] for name in tables.SCHEMAS}

    def steps() -> Iterator[pa.Table]:
        """Gathers the other tables' rows on its way."""
        for clip, own in about.items():
            travel = Travel(travels.get(clip, []), rows[clip]["px_per_cm"])
            known = {"clip": clip, "video": videos[clip]}
            found["summary_by_subject"] += (
                known | {"subject": s} | travel.of(s) for s in travel.subjects
            )
            for timeline in read_timelines(paths[clip])[0]:
                made = tables.rows_of(
                    timeline, classes, own["span"], params.summary_seconds, travel, truth.get(clip)
                )
                for name, new in made.items():
                    found[name] += (known | {"subject": timeline.subject} | row for row in new)
                yield tables.timeline_table(clip, timeline, classes)

    order.outputs[1].write(tables.timeline_schema(classes), steps())
    found["to_check"] = tables.most_worth_checking(found["to_check"], MOST_TO_CHECK)

    columns = {clip: row["columns"] for clip, row in rows.items()}
    bouts, *others = (
        with_own_columns(pa.Table.from_pylist(found[name], schema), columns)
        for name, schema in tables.SCHEMAS.items()
    )
    for output, table in zip(order.outputs[2:], others, strict=True):
        output.write(table.schema, [table])
    info = {
        "recordings": [[clip, videos[clip], *own["span"]] for clip, own in about.items()],
        "about": about,
        "classes": classes,
        "rejected": rejected,
    }
    order.output.write(bouts.schema, [bouts], info)
