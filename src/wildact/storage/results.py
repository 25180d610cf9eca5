"""What an experiment gives: predictions, evidence and scores; and the clips that it left out."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from wildact.storage.regions import BOX_FIELDS

SCORE_PREFIX = "score_"

EVIDENCE = pa.schema([("clip", pa.string()), ("frame", pa.int32()), *BOX_FIELDS])

REJECTED = pa.schema([(name, pa.string()) for name in ("clip", "reason", "video")])

# `class` is null in a row about all classes; `low` and `high` are null where there is no interval.
METRICS = pa.schema(
    [
        ("metric", pa.string()),
        ("class", pa.string()),
        ("value", pa.float64()),
        ("low", pa.float64()),
        ("high", pa.float64()),
    ]
)


STAGES = pa.schema(
    [
        ("stage", pa.string()),
        ("tasks", pa.int64()),
        ("cpu_seconds", pa.float64()),
        ("peak_memory_mb", pa.float64()),
    ]
)


def predictions_schema(classes: Sequence[str]) -> pa.Schema:
    """`probability` is that of `predicted`; `fold` is set in cross-validated rows alone."""
    return pa.schema(
        [
            ("clip", pa.string()),
            ("label", pa.string()),
            ("predicted", pa.string()),
            ("probability", pa.float64()),
            *[(SCORE_PREFIX + name, pa.float64()) for name in classes],
            ("roi_similarity", pa.float64()),
            ("fold", pa.int32()),
            ("scored", pa.bool_()),
            ("video", pa.string()),
            ("start", pa.float64()),
            ("end", pa.float64()),
            ("unfamiliar", pa.bool_()),
        ]
    )


def with_own_columns(table: pa.Table, columns: Mapping[str, Mapping[str, str]]) -> pa.Table:
    """Add each row's cells of the user's sheet, by `clip`. A name that is taken gets `sheet_`."""
    clips = table["clip"].to_pylist()
    for name in dict.fromkeys(name for own in columns.values() for name in own):
        cells = pa.array([columns[clip].get(name) or None for clip in clips], pa.string())
        while name in table.column_names or name.startswith(SCORE_PREFIX):
            name = f"sheet_{name}"
        table = table.append_column(name, cells)
    return table


def scored_classes(schema: pa.Schema) -> list[str]:
    """The classes that have a column of scores."""
    columns = [name for name in schema.names if name.startswith(SCORE_PREFIX)]
    return [name.removeprefix(SCORE_PREFIX) for name in columns]
