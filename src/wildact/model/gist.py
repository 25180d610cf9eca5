"""The short vectors by which footage is found familiar or not.

They are the ranges of the measures that a model uses, and for all its other features together, the
ranges of its first feature's principal components.
"""

from collections.abc import Mapping

from wildact.encoding.codebooks import Codebook

GIST = "gist"


def gist_weights(
    weights: Mapping[str, float], codebooks: Mapping[str, Codebook]
) -> dict[str, float]:
    """From the classifier's `weights`, if it has any. `codebooks` may have one under `GIST`."""
    own = {name: weights.get(name, not weights) for name in codebooks if name != GIST}
    found = {name: float(w) for name, w in own.items() if w and codebooks[name].of_measures}
    if GIST in codebooks and (rest := sum(w for name, w in own.items() if name not in found)):
        found[GIST] = rest
    return found
