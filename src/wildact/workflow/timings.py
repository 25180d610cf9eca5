"""What the jobs recorded about each task."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wildact.workflow.folder import TIMINGS


def read_timings(results: Path, token: str = "*") -> Iterator[dict[str, Any]]:
    """The tasks of one run, or of all from the oldest on."""
    for ledger in sorted((results / TIMINGS).glob(f"{token}/*.jsonl")):
        # The last piece is empty, or a line that is still being written.
        yield from map(json.loads, ledger.read_text(encoding="utf-8").split("\n")[:-1])


def stage_costs(results: Path) -> dict[str, tuple[int, float, float]]:
    """For each stage its tasks, CPU seconds and peak MB, from the latest making of each file."""
    latest = {timing["output"]: timing for timing in read_timings(results)}
    costs: dict[str, tuple[int, float, float]] = {}
    for timing in latest.values():
        count, seconds, memory = costs.get(timing["stage"], (0, 0.0, 0.0))
        costs[timing["stage"]] = (
            count + 1,
            seconds + timing["seconds"],
            max(memory, timing["memory_mb"]),
        )
    return costs
