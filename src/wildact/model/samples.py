"""From a clip's stored sums and candidates to what a classifier takes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from wildact.core.regions import Regions
from wildact.encoding.codebooks import Codebook, load_codebook
from wildact.encoding.encoded import Sample
from wildact.encoding.store import EncodingFile
from wildact.model.kinds import REGION_FILES
from wildact.model.recipe import Head
from wildact.regions.consensus import combine
from wildact.storage.regions import read_regions
from wildact.storage.state import read_state

# One clip's files by name, such as "tubes" or "tracks.fisher", with one for each chunk in order.
ChunkFiles: TypeAlias = Mapping[str, Sequence[Path]]


@dataclass(frozen=True)
class Sampler:
    """One head's view of clips. `trusts` has a weight for each source of candidates."""

    head: Head
    codebooks: Mapping[str, Codebook]
    trusts: Sequence[float]

    @classmethod
    def load(cls, head: Head, codebooks: Iterable[Path], trusts: Sequence[float]) -> Self:
        return cls(head, load_codebooks(head, codebooks), trusts)

    def sample(self, files: ChunkFiles, first_frame: int, last_frame: int) -> Sample:
        """A span. Over several chunks, a candidate is each chunk's of the same rank by prior."""
        priors = [self.regions(files, n).prior for n in self.chunks(files) if self.head.regions]
        ranks = [np.argsort(-prior, kind="stable") for prior in priors]
        kinds = {}
        for feature, codebook in self.codebooks.items():
            paths = files[self.head.encoded(feature)]
            bins = (piece for path in paths for piece in EncodingFile(path).bins())
            by_region = _by_rank((EncodingFile(path).regions() for path in paths), ranks)
            kinds[feature] = codebook.encode_span(bins, first_frame, last_frame + 1, by_region)
        prior = _by_rank(priors, ranks)
        return Sample(kinds, None if prior is None else prior / len(priors))

    def chunks(self, files: ChunkFiles) -> range:
        return range(len(files[self.head.encoded(next(iter(self.codebooks)))]))

    def regions(self, files: ChunkFiles, chunk: int) -> Regions:
        paths = [files[REGION_FILES[source]][chunk] for source in self.head.regions]
        return combine(list(map(read_regions, paths)), self.trusts)


def load_codebooks(head: Head, paths: Iterable[Path]) -> dict[str, Codebook]:
    """By feature."""
    named = {path.stem: path for path in paths}
    states = {feature: read_state(named[head.codebook(feature)]) for feature in head.encodings}
    return {feature: load_codebook(state["fitted"]) for feature, state in states.items()}


def _by_rank(parts: Iterable[NDArray], ranks: Sequence[NDArray]) -> NDArray | None:
    """The sum over chunks of a value for each candidate. A lone chunk's keep their order."""
    if len(ranks) < 2:
        return next(iter(parts)) if ranks else None
    count = max(map(len, ranks))
    return sum(part[np.resize(rank, count)] for part, rank in zip(parts, ranks, strict=True))  # type: ignore[return-value]
