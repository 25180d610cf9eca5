"""Tables of predictions with known contents."""

import numpy as np
import pyarrow as pa

from wildact.storage.results import predictions_schema


def predictions_table(classes, labels, scores, clips=None):
    scores = np.array(scores, float)
    odds = np.exp(scores)
    nothing = [None] * len(labels)
    columns = [
        clips or [f"clip{row:05}" for row in range(len(labels))],
        labels,
        [classes[best] for best in scores.argmax(axis=1)],
        odds.max(axis=1) / odds.sum(axis=1),
        *scores.T,
        nothing,
        nothing,
        [label is not None for label in labels],
        *[nothing] * 4,
    ]
    return pa.table(columns, schema=predictions_schema(classes))


def random_predictions(classes, count, seed, skill=1.0, decimals=6, clips=None):
    """Labels take the classes in turn, and the right class's score is higher by `skill`."""
    labels = np.arange(count) % len(classes)
    scores = np.random.default_rng(seed).normal(size=(count, len(classes)))
    scores[np.arange(count), labels] += skill
    names = [classes[label] for label in labels]
    return predictions_table(classes, names, scores.round(decimals), clips)
