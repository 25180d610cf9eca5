"""A table of scores, in one line."""

import pyarrow as pa

from wildact.cli.terminal import count
from wildact.evaluation.metrics import estimates
from wildact.report.agreement import in_words


def score_in_words(metrics: pa.Table, kind: str) -> str:
    """`kind` names the scored clips, such as "test clip"."""
    found = estimates(metrics)
    if ("frame_f1", None) in found:
        return in_words(found, kind.replace("clip", "recording"))
    if ("accuracy", None) not in found:
        return "no score"
    accuracy = found["accuracy", None]
    scored, left_out = (int(found[name, None].value) for name in ("clips", "clips_left_out"))
    return (
        f"mean accuracy over classes {accuracy.value:.1%} "
        f"(95% interval {accuracy.low:.1%} to {accuracy.high:.1%}) "
        f"on {count(scored, kind)}{f', leaving out {left_out} rejected' if left_out else ''}"
    )
