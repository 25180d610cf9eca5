"""Fit a codebook to training features, and sum features with it.

An encoding is a sum over local features. A time bin, a cell of the picture and a candidate region
are only different subsets of them, so all take one path.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wildact.core.errors import ClipRejected
from wildact.core.features import Extent, LocalFeatures
from wildact.core.regions import Regions
from wildact.encoding.bins import Bins, bin_edges, cell_count, cell_members, moments_of, pool
from wildact.encoding.encoded import Encoded
from wildact.encoding.methods import METHODS, Method
from wildact.encoding.projection import Projection
from wildact.settings.encoding import EncodingSettings
from wildact.storage.features import FeatureFile
from wildact.storage.state import State

_LEAST_SAMPLE = 20_000
_VOTERS = 128


@dataclass(frozen=True)
class Channel:
    """How columns `start` to `stop` of a descriptor are encoded."""

    start: int
    stop: int
    projection: Projection
    method: Method


@dataclass(frozen=True)
class Codebook:
    """`notes` tell the user where the data did not allow what the settings asked."""

    settings: EncodingSettings
    channels: list[Channel]
    notes: list[str]

    def state(self) -> State:
        channels = [
            vars(part) | {"projection": vars(part.projection), "method": vars(part.method)}
            for part in self.channels
        ]
        settings = self.settings.model_dump(mode="json")
        return {"settings": settings, "channels": channels, "notes": self.notes}

    @property
    def width(self) -> int:
        return sum(part.method.width for part in self.channels)

    @property
    def bin_width(self) -> int:
        return cell_count(self.settings.blocks) * self.width

    def sum_by_bin(
        self, file: FeatureFile, edges: NDArray, regions: Regions | None
    ) -> Iterator[tuple[Bins, NDArray[np.float32]]]:
        """For each batch of the file's features, its bins and its (R, width) sums by region."""
        found, expected = sum(file.channels.values()), self.channels[-1].stop
        if len(file) and found != expected:
            raise ClipRejected(
                f"its features have {found} values each, but the training clips' have {expected}"
            )
        for views in file.views():
            bin_of = np.searchsorted(edges[1:-1], views[0].frame, side="right")
            used = np.unique(bin_of)
            in_bin = (bin_of == used[:, None])[:, None]
            # A mirror image counts in the regions of its original, as if they were mirrored too.
            inside = regions.contain(views[0]) if regions else np.zeros((0, len(bin_of)), bool)
            parts = []
            for view in views:
                places = file.extent.relative(view)
                in_cell = in_bin & cell_members(places, self.settings.blocks)
                members = np.vstack([in_cell.reshape(-1, len(view)), inside])
                parts.append(self._sums(view.vector, places, members))
            by_bin, by_region = np.vsplit(np.sum(parts, axis=0), [len(members) - len(inside)])
            frames = np.column_stack([edges[used], edges[used + 1]])
            moments = (in_bin[:, 0] @ moments_of(views[0], file.extent)).astype(np.float32)
            yield Bins(frames, by_bin.reshape(len(used), -1, self.width), moments), by_region

    def votes(self, features: LocalFeatures, extent: Extent, directions: NDArray) -> NDArray:
        """(N, C): each feature's own code, along (width, C) directions."""
        votes = np.empty((len(features), directions.shape[1]), np.float32)
        for rows in (slice(n, n + _VOTERS) for n in range(0, len(features), _VOTERS)):
            some = features.take(rows)
            alone = np.eye(len(some), dtype=bool)
            votes[rows] = self._sums(some.vector, extent.relative(some), alone) @ directions
        return votes

    def encode_span(
        self, pieces: Iterable[Bins], first: int, stop: int, regions: NDArray | None = None
    ) -> Encoded:
        """The frames from `first` to before `stop`. `regions` are (R, width) sums."""
        settings = self.settings
        weights = [1.0] * np.prod(settings.blocks, axis=1).sum()
        weights += [settings.trend] * bool(settings.trend)
        total = np.zeros((len(weights), self.width), np.float32)
        for bins in pieces:
            total += pool(bins, first, stop, settings)
        whole = _unit((self.normalise(total) * np.array(weights, np.float32)[:, None]).ravel())
        if regions is None:
            return Encoded(whole)
        rows = self.normalise(regions)
        return Encoded(whole, csr_array(rows) if METHODS[self.settings.method].SPARSE else rows)

    def _sums(self, vectors: NDArray, places: NDArray, members: NDArray[np.bool_]) -> NDArray:
        """(M, width) sums of (N, D) vectors at (N, 3) places, over (M, N) subsets of them."""
        sums = [
            part.method.sums(part.projection(vectors[:, part.start : part.stop], places), members)
            for part in self.channels
        ]
        return np.hstack(sums, dtype=np.float32)

    def normalise(self, sums: NDArray[np.float32]) -> NDArray[np.float32]:
        """Rows of unit length, in which every channel weighs the same."""
        if self.settings.root:
            sums = np.copysign(np.sqrt(np.abs(sums)), sums)
        edges = np.cumsum([part.method.width for part in self.channels])[:-1]
        parts = zip(self.channels, np.hsplit(sums, edges), strict=True)
        return _unit(np.hstack([_unit(part.method.balance(own)) for part, own in parts]))


def fit_codebook(files: Sequence[FeatureFile], settings: EncodingSettings, seed: int) -> Codebook:
    """`files` are the training clips' features, all of one kind."""
    rng = np.random.default_rng(seed)
    method = METHODS[settings.method]
    columns = _columns(next(filter(len, files), files[0]).channels)
    size, notes = settings.size, []
    if any(map(len, files)):
        wanted = max(size * method.WANTED_EACH, _LEAST_SAMPLE)
        vectors, places = sample_features(files, wanted, rng)
        if len(vectors) < size * method.NEEDED_EACH:
            size = max(len(vectors) // method.NEEDED_EACH, 1)
            notes.append(
                f"The codebook's size was reduced from {settings.size:,} to {size:,}: the training "
                f"clips have {len(vectors):,} features, and each entry needs {method.NEEDED_EACH}."
            )
    else:
        vectors, places = np.zeros((1, columns[-1][1])), np.zeros((1, 3), np.float32)
        size = 1
        notes.append("No training clip has any feature of this kind, so it tells nothing.")
    channels = []
    for start, stop in columns:
        projection = Projection.fit(vectors[:, start:stop], settings)
        points = projection(vectors[:, start:stop], places)
        channels.append(Channel(start, stop, projection, method.fit(points, size, rng)))
    return Codebook(settings, channels, notes)


def load_codebook(state: State) -> Codebook:
    settings = EncodingSettings(**state["settings"])
    method = METHODS[settings.method]
    channels = [
        Channel(
            part["start"], part["stop"], Projection(**part["projection"]), method(**part["method"])
        )
        for part in state["channels"]
    ]
    return Codebook(settings, channels, state["notes"])


def encode(
    file: FeatureFile, codebooks: Sequence[Codebook], regions: Regions | None
) -> list[Encoded]:
    """One whole clip under each codebook, with nothing stored between."""
    first, last = file.extent.first_frame, file.extent.last_frame
    encoded = []
    for codebook in codebooks:
        edges = bin_edges(np.array([first, last]), np.zeros(2), codebook.settings)
        pieces = list(codebook.sum_by_bin(file, edges, regions))
        nothing = np.zeros((len(regions or ()), codebook.width), np.float32)
        by_region = sum((sums for _, sums in pieces), nothing) if regions else None
        encoded.append(codebook.encode_span((b for b, _ in pieces), first, last + 1, by_region))
    return encoded


def sample_features(
    files: Sequence[FeatureFile], wanted: int, rng: np.random.Generator
) -> tuple[NDArray, NDArray[np.float32]]:
    """(N, D) vectors and their (N, 3) places, shuffled. Clips give equal shares where they can.

    N is `wanted`, or all there are. At least one file must have features.
    """
    chosen = sorted(filter(len, files), key=len)
    vectors, places = [], []
    for index, file in enumerate(chosen):
        # Short clips come first, and leave what they cannot fill to the longer ones.
        features = file.sample(wanted // (len(chosen) - index), rng)
        wanted -= len(features)
        vectors.append(features.vector)
        places.append(file.extent.relative(features))
    order = rng.permutation(sum(map(len, vectors)))
    return np.concatenate(vectors)[order], np.concatenate(places)[order]


def _columns(channels: Mapping[str, int]) -> list[tuple[int, int]]:
    stops = np.cumsum(list(channels.values())).tolist()
    return list(zip([0, *stops], stops, strict=False))


def _unit(vectors: NDArray) -> NDArray:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)
