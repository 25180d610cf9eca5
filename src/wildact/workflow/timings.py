"""What the jobs recorded about each task."""

import json
from collections import Counter
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

from wildact.workflow.folder import TIMINGS


class Ledgers:
    """The records of one run, or of all from the oldest on."""

    def __init__(self, results: Path, token: str = "*") -> None:
        self._folder, self._token = results / TIMINGS, token
        self._bytes_read: Counter[Path] = Counter()

    def unread(self) -> Iterator[dict[str, Any]]:
        for ledger in sorted(self._folder.glob(f"{self._token}/*.jsonl")):
            with ledger.open("rb") as file:
                file.seek(self._bytes_read[ledger])
                # The last piece is empty, or a line that is still being written.
                for line in file.read().split(b"\n")[:-1]:
                    self._bytes_read[ledger] += len(line) + 1
                    yield json.loads(line)


def stage_costs(
    results: Path, only: Container[str] | None = None
) -> dict[str, tuple[int, float, float]]:
    """For each stage its tasks, CPU seconds and peak MB, from the latest making of each file."""
    timings = Ledgers(results).unread()
    latest = {t["output"]: t for t in timings if only is None or t["output"] in only}
    costs: dict[str, tuple[int, float, float]] = {}
    for timing in latest.values():
        count, seconds, memory = costs.get(timing["stage"], (0, 0.0, 0.0))
        costs[timing["stage"]] = (
            count + 1,
            seconds + timing["seconds"],
            max(memory, timing["memory_mb"]),
        )
    return costs
