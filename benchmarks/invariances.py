"""Whether training tells left from right where that matters, and otherwise ignores heading."""

import argparse
from collections.abc import Callable
from pathlib import Path

import av
import numpy as np
from accuracy import score_line
from commands import rows_of, wildact, write_sheet

from wildact.video.writing import write_video


def rewritten(video: Path, copy: Path, change: Callable[[np.ndarray], np.ndarray]) -> Path:
    with av.open(str(video)) as container:
        frames = [change(frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)]
        write_video(copy, frames, float(container.streams.video[0].average_rate))
    return copy


def score(name: str, rows: list[dict], work: Path) -> None:
    wildact("train", write_sheet(work / f"{name}.csv", rows), "--out", name, cwd=work)
    print(
        f"{name}: {score_line(work / name / 'experiments/recommended/metrics.parquet')}", flush=True
    )


def handedness(data: Path, work: Path) -> None:
    """Twelve golf swings as filmed, against their mirror images."""
    rows = [
        {"video": rewritten(data / f"jhmdb/videos/golf-{n}.mp4", work / f"{label}{n}.mp4", change)}
        | {"label": label, "split": "test" if n % 2 else "train"}
        for n in range(10, 22)
        for label, change in (("right", np.asarray), ("left", np.fliplr))
    ]
    score("handedness", rows, work)


def heading(data: Path, work: Path) -> None:
    """Every other video of mice trains. The rest are tested, as filmed and turned a quarter."""
    rows = rows_of(data / "mice/clips.csv")
    tested = sorted({row["video"] for row in rows})[1::2]
    rows = [row | {"split": "test" if row["video"] in tested else "train"} for row in rows]
    score("as_filmed", rows, work)
    turned = {
        v: rewritten(Path(v), work / f"turned{n}.mp4", np.rot90) for n, v in enumerate(tested)
    }
    score("turned", [row | {"video": turned.get(row["video"], row["video"])} for row in rows], work)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="a folder for the results")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    for measure in (handedness, heading):
        measure(options.data.resolve(), options.work.resolve())


if __name__ == "__main__":
    main()
