"""From a clip's stored sums and candidates to what a classifier takes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from wildact.core.regions import Regions
from wildact.encoding.bins import Bins
from wildact.encoding.codebooks import Codebook, load_codebook
from wildact.encoding.encoded import Sample
from wildact.encoding.store import EncodingFile
from wildact.model.gist import GIST
from wildact.model.kinds import REGION_FILES
from wildact.model.recipe import Head
from wildact.regions.consensus import combine
from wildact.storage.regions import read_regions
from wildact.storage.state import read_state

# One clip's files by name, such as "tubes" or "tracks.fisher", with one for each chunk in order.
type ChunkFiles = Mapping[str, Sequence[Path]]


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
            bins = self.bins(files, feature)
            sums = (EncodingFile(path).regions() for path in paths)
            by_region = None if feature == GIST else _by_rank(sums, ranks)
            kinds[feature] = codebook.encode_span(bins, first_frame, last_frame + 1, by_region)
        prior = _by_rank(priors, ranks)
        return Sample(kinds, None if prior is None else prior / len(priors))

    def bins(self, files: ChunkFiles, feature: str) -> Iterator[Bins]:
        return (b for path in files[self.head.encoded(feature)] for b in EncodingFile(path).bins())

    def chunks(self, files: ChunkFiles) -> range:
        return range(len(files[self.head.encoded(next(iter(self.codebooks)))]))

    def regions(self, files: ChunkFiles, chunk: int) -> Regions:
        paths = [files[REGION_FILES[source]][chunk] for source in self.head.regions]
        return combine(list(map(read_regions, paths)), self.trusts)


def load_codebooks(head: Head, paths: Iterable[Path]) -> dict[str, Codebook]:
    """By feature."""
    named = {path.stem: path for path in paths}
    return {kind: read_codebook(named[head.codebook(kind)]) for kind in head.kinds}


def read_codebook(path: Path) -> Codebook:
    return _codebook(path, path.stat().st_mtime_ns)


# The tasks of a batch share their codebooks.
@lru_cache(maxsize=16)
def _codebook(path: Path, _modified: int) -> Codebook:
    return load_codebook(read_state(path)["fitted"])


def _by_rank(parts: Iterable[NDArray], ranks: Sequence[NDArray]) -> NDArray | None:
    """The sum over chunks of a value for each candidate. A lone chunk's keep their order."""
    if len(ranks) < 2:
        return next(iter(parts)) if ranks else None
    count = max(map(len, ranks))
    return sum(part[np.resize(rank, count)] for part, rank in zip(parts, ranks, strict=True))  # type: ignore[return-value]
