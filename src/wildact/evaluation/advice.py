"""What a poor result means, and what to do next. The terminal and the report say the same."""

from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa

from wildact.classifiers.probability import SUSPECT
from wildact.dataset.leakage import some
from wildact.evaluation.metrics import estimates

SUSPECTS = pa.schema(
    [
        *[(name, pa.string()) for name in ("clip", "label", "predicted")],
        ("probability", pa.float64()),
    ]
)

_FEW_CLIPS = 5
# A warning needs so many clips, with less than this share of their evidence on the subjects.
_LEAST_CLIPS, _ON_SUBJECTS = 3, 0.5


def advice(
    metrics: pa.Table, training: Mapping[str, int], suspects: Sequence[dict]
) -> Iterator[str]:
    """`training` has the number of training clips of each class."""
    found = estimates(metrics)
    tested = sum(
        metric == "clips" and bool(name and each.value) for (metric, name), each in found.items()
    )
    accuracy, chance = found.get(("accuracy", None)), 1 / max(tested, len(training), 1)
    if accuracy and tested > 1 and (accuracy.low or 0) <= chance:
        step = "Test on more clips, from more groups, to find out."
        if accuracy.value < (1 + 3 * chance) / 4:
            step = (
                "Label more clips of each class, check that each is trimmed to its action, and "
                "look in the report at where the evidence lies."
            )
        yield f"The interval includes chance ({chance:.0%}), so the model may be guessing. {step}"
    if small := [f"{name} ({count})" for name, count in training.items() if count < _FEW_CLIPS]:
        yield (
            f"These classes have too few training clips to be learned well: {some(small)}. "
            f"Label at least {_FEW_CLIPS} of each, from different recordings, or merge classes."
        )
    if suspects:
        named = (f"{row['clip']} ({row['label']}, but like {row['predicted']})" for row in suspects)
        yield (
            f"These labels may be wrong: {some(named, 3)}. Watch them (the table "
            "suspect_labels has all), correct any mistake, and train again."
        )


def suspect_labels(predictions: pa.Table, in_training: Sequence[dict]) -> list[dict]:
    """The labels that a model contradicts without having seen them, the surest first."""
    rows = predictions.filter(predictions["scored"]).select(SUSPECTS.names).to_pylist()
    predicted = {row["clip"] for row in rows}
    rows += [row for row in in_training if row["clip"] not in predicted]
    wrong = [r for r in rows if r["label"] != r["predicted"] and r["probability"] >= SUSPECT]
    return sorted(wrong, key=lambda row: -row["probability"])


def unfamiliar_notes(names: Sequence[str], noun: str) -> list[str]:
    return [
        f"These {noun}s are unlike the training footage, so their results are guesses: "
        f"{some(names)}. Label some footage like them, and train again."
    ] * bool(names)


def background_notes(shares: Sequence[float]) -> list[str]:
    """`shares` are those of each clip's evidence that lie on its subjects."""
    if len(shares) < _LEAST_CLIPS or (share := sum(shares) / len(shares)) >= _ON_SUBJECTS:
        return []
    return [
        f"Only {share:.0%} of the evidence lies on the subjects, so the model may have learned the "
        "background. Film each class in the same places and ways, or `crop` the rest away."
    ]
