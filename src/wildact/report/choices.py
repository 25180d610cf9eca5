"""What training chose, in plain words."""

from collections.abc import Iterator, Mapping
from typing import Any

from wildact.model.kinds import FEATURES
from wildact.report.content import Cell, Notes, Number, Part, Table
from wildact.timeline.description import LAYOUT

# With these features, a model tells two things apart; without, it takes them for the same.
_INVARIANCES = {
    "The difference between left and right": (
        "sided_tracks",
        "subject_turning",
        "subject_bearing",
        "sparse_tracks",
    ),
    "Heading": ("tracks", "sided_tracks", "sparse_tracks", "subject_bearing", "network"),
    "Place in the picture": ("tracks", "sparse_tracks", "subject_place"),
}
_VERDICTS = {0.5: "counts for much", 0.1: "counts", 0: "counts for little"}
_SETTINGS = {
    "held_out_accuracy": ("Mean accuracy over classes on held-out training clips, %", 100, 1),
    "c": ("Cost of a training error", 1, 2),
    "c1": ("Cost of a training error", 1, 2),
    "similarity": ("Weight of the likeness of a class's regions", 1, 2),
    "iterations": ("Steps of training", 1, 0),
    "context_seconds": ("Seconds of context on each side", 1, 1),
    "trust": ("Weight of one step against smoothness", 1, 2),
    "ridge": ("Penalty on large weights", 1, 3),
}


def chosen_parts(name: str, summary: Mapping[str, Any]) -> list[Part]:
    """`summary` is a classifier's."""
    weights = summary.get("weights", {})
    shares = {kind: weight / sum(weights.values()) for kind, weight in weights.items()}
    features: list[list[Cell]] = [
        [
            _words(kind),
            Number(100 * share)
            if share
            else "trees only"
            if kind in summary.get("in_trees", ())
            else "did not help",
        ]
        for kind, share in sorted(shares.items(), key=lambda pair: -pair[1])
    ]
    settings: list[list[Cell]] = [
        [words, Number(scale * summary[key], digits=digits)]
        for key, (words, scale, digits) in _SETTINGS.items()
        if summary.get(key) is not None
    ]
    if any(summary.get("trees", ())):
        helped = sum(map(bool, summary["trees"][:-1]))
        settings.append(["Behaviours for which boosted trees help", Number(helped)])
    parts: list[Part] = []
    if len(features) > 1:
        parts.append(
            Table(
                f"{name} features", "What the model looks at", ["Features", "Weight\n%"], features
            )
        )
        parts += [Notes(list(_invariances(shares)))] * any(
            k.startswith(("subject_", "sided_")) for k in shares
        )
    return parts + [
        Table(f"{name} training", "Found in training", ["Setting", "Value"], settings)
    ] * bool(settings)


def _invariances(shares: Mapping[str, float]) -> Iterator[str]:
    for what, features in _INVARIANCES.items():
        weight = sum(shares.get(name, 0) for name in features)
        verdict = next(
            (words for least, words in _VERDICTS.items() if weight > least), "is ignored"
        )
        yield f"{what} {verdict}."


def _words(kind: str) -> str:
    words = (
        "the amount and spread of motion"
        if kind == LAYOUT
        else kind in FEATURES and FEATURES[kind].words
    )
    return f"{words[0].upper()}{words[1:]} ({kind})" if words else kind
