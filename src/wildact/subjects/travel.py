"""How far each subject goes, and how fast."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np
import pyarrow as pa

from wildact.core.subjects import Subjects
from wildact.subjects.kinematics import Kinematics
from wildact.video.footage import Footage

# A row is for a subject in a bin of time. `seconds` are those in which it was seen.
TRAVEL = pa.schema(
    [("subject", pa.string()), *[(n, pa.float64()) for n in ("bin_start", "seconds", "distance")]]
)

# Without smoothing, a tracker's jitter would add up while an animal rests.
_SMOOTHING_S = 0.1


def travel_rows(
    chunks: Iterable[tuple[Subjects, range]], footage: Footage, bin_seconds: float
) -> list[dict]:
    """In pixels and true seconds. Each chunk's subjects come with its own frames."""
    totals: dict[tuple[str, int], np.ndarray] = defaultdict(lambda: np.zeros(2))
    for subjects, own in chunks:
        part = footage.part(range(subjects.frames[0], subjects.frames[-1] + 1))
        motion = Kinematics(subjects, part.times)
        speeds = np.nan_to_num(np.abs(motion.rate(motion.steps, _SMOOTHING_S))) * subjects.size
        seconds = subjects.seen * np.isin(part.frames, own) * np.gradient(part.times)
        bins = ((part.shown - footage.span[0] + 1e-6) // bin_seconds).astype(int).clip(0)
        for number in np.unique(bins).tolist():
            sums = np.stack([seconds, seconds * speeds])[..., bins == number].sum(axis=2)
            for name, pair in zip(subjects.names, sums.T, strict=True):
                totals[name, number] += pair
    return [
        dict(
            zip(
                TRAVEL.names,
                (name, round(footage.span[0] + n * bin_seconds, 6), *pair),
                strict=True,
            )
        )
        for (name, n), pair in totals.items()
        if pair[0]
    ]


class Travel:
    """One recording's rows, summed as its summaries need them."""

    def __init__(self, rows: Sequence[dict], px_per_cm: float | None) -> None:
        self.subjects = list(dict.fromkeys(row["subject"] for row in rows))
        self._scale = px_per_cm
        self._rows: dict[tuple[str | None, float | None], list[dict]] = defaultdict(list)
        for row in rows:
            for key in product((None, row["subject"]), (None, round(row["bin_start"], 3))):
                self._rows[key].append(row)

    def of(self, subject: str | None, bin_start: float | None = None) -> dict:
        """Without a subject, the mean of all. Without a bin, in the whole recording."""
        if not (rows := self._rows[subject, bin_start and round(float(bin_start), 3)]):
            return {}
        distance = sum(row["distance"] for row in rows) / (self._scale or 1)
        seconds, count = sum(row["seconds"] for row in rows), len({row["subject"] for row in rows})
        return {
            "seen_seconds": round(seconds / count, 3),
            "distance": round(distance / count, 3),
            "speed": round(distance / seconds, 3),
            "unit": "cm" if self._scale else "px",
        }
