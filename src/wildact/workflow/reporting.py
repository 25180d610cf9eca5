"""What the scripts of both reports do: record the run, and replace the last report safely."""

import platform
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import astuple
from importlib.metadata import version
from pathlib import Path

import cv2
import pyarrow as pa

from wildact import __version__
from wildact.dataset.signature import signature
from wildact.report.findings import Record, StageCost
from wildact.storage.artifact import read_header, stored_key
from wildact.storage.results import STAGES
from wildact.workflow.folder import set_aside
from wildact.workflow.order import Order
from wildact.workflow.timings import stage_costs

_LIBRARIES = ("numpy", "scipy", "numba", "av", "scikit-learn", "pyarrow")


def run_record(order: Order, ends: Iterable[Path]) -> Record:
    """The costs are those of `ends`, and of all that they were made from."""
    costs = stage_costs(order.results, [str(path.relative_to(order.results)) for path in ends])
    versions = {"wildact": __version__, "Python": platform.python_version()}
    versions |= {"OpenCV": cv2.__version__} | {name: version(name) for name in _LIBRARIES}
    stages = [StageCost(name, *cost) for name, cost in costs.items()]
    return Record(order.params.config, versions, stages)


@contextmanager
def replacing_report(order: Order, record: Record) -> Iterator[Path]:
    """Yields where the page goes."""
    stage_table, page, parts = order.outputs
    # The user may have edited a figure there, or added one.
    held = list(parts.path.glob("*"))
    if held and (
        any(map(Path.is_dir, held)) or signature(str(parts.path)) != _as_written(stage_table.path)
    ):
        print(f"report/ had been changed, and is now {set_aside(parts.path, order.results)}")
    yield page.path
    # Written last: its key vouches for the page.
    stages = [dict(zip(STAGES.names, astuple(stage), strict=True)) for stage in record.stages]
    written = {"report": signature(str(parts.path))}
    stage_table.write(STAGES, [pa.Table.from_pylist(stages, STAGES)], written)


def _as_written(stage_table: Path) -> str | None:
    return read_header(stage_table).info.get("report") if stored_key(stage_table) else None
