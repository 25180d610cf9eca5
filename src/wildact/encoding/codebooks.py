"""Fit a codebook to training features, and sum features with it.

An encoding is a sum over local features. A time bin, a cell of the picture and a candidate region
are only different subsets of them, so all take one path.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wildact.core.errors import ClipRejected
from wildact.core.features import Extent, LocalFeatures
from wildact.core.regions import Regions
from wildact.encoding.bins import (
    EVERYONE,
    Bins,
    bin_edges,
    block_weights,
    cell_count,
    cell_weights,
    moments_of,
    pool,
    row_weights,
)
from wildact.encoding.encoded import Encoded
from wildact.encoding.methods import METHODS, Method
from wildact.encoding.projection import Projection
from wildact.settings.encoding import EncodingSettings
from wildact.storage.features import FeatureFile
from wildact.storage.state import State

_LEAST_SAMPLE = 20_000
_OWNERS = 2**16


@dataclass(frozen=True)
class Channel:
    """How columns `start` to `stop` of a descriptor are encoded."""

    start: int
    stop: int
    projection: Projection
    method: Method


@dataclass(frozen=True)
class Codebook:
    """`notes` tell the user where the data did not allow what the settings asked.

    `names` are those of the training features' channels. That of keypoints lists the body parts.
    """

    settings: EncodingSettings
    channels: list[Channel]
    notes: list[str]
    names: list[str] | None = None

    def state(self) -> State:
        channels = [
            vars(part) | {"projection": vars(part.projection), "method": vars(part.method)}
            for part in self.channels
        ]
        settings = self.settings.model_dump(mode="json")
        return {
            "settings": settings,
            "channels": channels,
            "notes": self.notes,
            "names": self.names,
        }

    @property
    def width(self) -> int:
        return sum(part.method.width for part in self.channels)

    @property
    def of_measures(self) -> bool:
        return METHODS[self.settings.method].MEASURES

    @property
    def bin_width(self) -> int:
        return cell_count(self.settings) * self.width

    def sum_by_bin(
        self, file: FeatureFile, edges: NDArray, regions: Regions | None
    ) -> Iterator[tuple[Bins, NDArray[np.float32]]]:
        """For each batch of the file's features, its bins and its (R, width) sums by region."""
        self._check(file)
        for views in file.views():
            bin_of = np.searchsorted(edges[1:-1], views[0].frame, side="right")
            owners = EVERYONE if views[0].subject is None else views[0].subject
            used, piece_of = np.unique(bin_of * _OWNERS + owners - EVERYONE, return_inverse=True)
            in_bin = (piece_of == np.arange(len(used))[:, None])[:, None]
            # A mirror image counts in the regions of its original, as if they were mirrored too.
            inside = regions.contain(views[0]) if regions else np.zeros((0, len(bin_of)), bool)
            parts = []
            for view, sign in zip(views, self._signs, strict=False):
                places = file.extent.relative(view)
                in_cell = in_bin * cell_weights(view.frame, places, self.settings)
                members = np.vstack([in_cell.reshape(-1, len(view)), inside])
                sums = (
                    c.method.sums(self._points(c, view, places), members) for c in self.channels
                )
                parts.append(sign * np.hstack(list(sums), dtype=np.float32))
            by_bin, by_region = np.vsplit(np.sum(parts, axis=0), [len(members) - len(inside)])
            bins, subjects = np.divmod(used, _OWNERS)
            frames = np.column_stack([edges[bins], edges[bins + 1]])
            moments = (in_bin[:, 0] @ moments_of(views[0], file.extent)).astype(np.float32)
            by_bin, subjects = by_bin.reshape(len(used), -1, self.width), subjects + EVERYONE
            yield Bins(frames, by_bin, moments, subjects.astype(np.int16)), by_region

    def votes(self, features: LocalFeatures, extent: Extent, directions: NDArray) -> NDArray:
        """(N, C): each feature's own code, along (width, C) directions."""
        places, own = extent.relative(features), np.vsplit(directions, self.edges)
        parts = zip(self.channels, own, strict=True)
        return sum(c.method.votes(self._points(c, features, places), d) for c, d in parts)  # type: ignore[return-value]

    def shares(
        self, file: FeatureFile, sums: NDArray, first: int, stop: int, along: NDArray
    ) -> Iterator[tuple[LocalFeatures, NDArray]]:
        """Features, with each one's share of `along` · the span's encoding. They add up to it.

        `sums` are the span's. Normalising scales each sum, so a feature's part is scaled alike.
        """
        scaled = (along * self._whole(sums)).reshape(sums.shape)
        directions = np.divide(scaled, sums, out=np.zeros_like(scaled), where=sums != 0).T
        for views in file.views():
            total = np.zeros(len(views[0]))
            for view, sign in zip(views, self._signs, strict=False):
                places = file.extent.relative(view)
                weights = block_weights(view.frame, places, first, stop, self.settings)
                total += sign * (self.votes(view, file.extent, directions) * weights.T).sum(1)
            yield views[0], total

    def sum_span(self, pieces: Iterable[Bins], first: int, stop: int) -> NDArray[np.float32]:
        """(blocks, width), of the frames from `first` to before `stop`."""
        total = np.zeros((len(row_weights(self.settings)), self.width), np.float32)
        for bins in pieces:
            total += pool(bins, first, stop, self.settings)
        return total

    def encode_span(
        self, pieces: Iterable[Bins], first: int, stop: int, regions: NDArray | None = None
    ) -> Encoded:
        """`regions` are (R, width) sums."""
        whole = self._whole(self.sum_span(pieces, first, stop))
        if regions is None:
            return Encoded(whole)
        rows = self.normalise(regions)
        return Encoded(whole, csr_array(rows) if METHODS[self.settings.method].SPARSE else rows)

    def normalise(self, sums: NDArray[np.float32]) -> NDArray[np.float32]:
        """Rows in which every channel weighs the same."""
        if self.settings.root:
            sums = np.copysign(np.sqrt(np.abs(sums)), sums)
        parts = zip(self.channels, np.hsplit(sums, self.edges), strict=True)
        return self._scaled(np.hstack([self._scaled(c.method.balance(own)) for c, own in parts]))

    def _whole(self, sums: NDArray[np.float32]) -> NDArray[np.float32]:
        return self._scaled((self.normalise(sums) * row_weights(self.settings)[:, None]).ravel())

    def _scaled(self, vectors: NDArray) -> NDArray:
        if self.of_measures:
            return vectors
        lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
        return vectors / np.where(lengths > 0, lengths, 1)

    def _points(self, part: Channel, features: LocalFeatures, places: NDArray) -> NDArray:
        vectors = _usable(features.vector[:, part.start : part.stop], self.settings)
        return part.projection(vectors, places)

    def _check(self, file: FeatureFile) -> None:
        found, expected = sum(file.channels.values()), self.channels[-1].stop
        if len(file) and (found != expected or self.names not in (None, list(file.channels))):
            ours, theirs = ("; ".join(names) for names in (file.channels, self.names or ()))
            raise ClipRejected(
                f"its features have {found} values each ({ours}), but the training clips' have "
                f"{expected} ({theirs})"
            )

    @property
    def edges(self) -> NDArray:
        """Where each channel's sums end and the next one's begin."""
        return np.cumsum([part.method.width for part in self.channels])[:-1]

    @property
    def _signs(self) -> tuple[int, int]:
        """Of a feature and of its mirror image."""
        return 1, -1 if self.settings.mirror == "difference" else 1


def fit_codebook(files: Sequence[FeatureFile], settings: EncodingSettings, seed: int) -> Codebook:
    """`files` are the training clips' features, all of one kind."""
    rng = np.random.default_rng(seed)
    method = METHODS[settings.method]
    # Clips of another skeleton or width are rejected when they are encoded.
    kinds = Counter(tuple(file.channels.items()) for file in [*filter(len, files)] or files)
    usual = dict(kinds.most_common(1)[0][0])
    files, columns = [file for file in files if file.channels == usual], _columns(usual)
    size, notes = settings.size, []
    if any(map(len, files)):
        wanted = max(size * method.WANTED_EACH, _LEAST_SAMPLE)
        vectors, places = sample_features(files, wanted, rng)
        vectors = _usable(vectors, settings)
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
    return Codebook(settings, channels, notes, list(usual) if any(map(len, files)) else None)


def load_codebook(state: State) -> Codebook:
    settings = EncodingSettings(**state["settings"])
    method = METHODS[settings.method]
    channels = [
        Channel(
            part["start"], part["stop"], Projection(**part["projection"]), method(**part["method"])
        )
        for part in state["channels"]
    ]
    return Codebook(settings, channels, state["notes"], state.get("names"))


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


def _usable(vectors: NDArray, settings: EncodingSettings) -> NDArray:
    """Only measures that are kept apart can stay unknown."""
    apart = METHODS[settings.method].MEASURES and not (settings.dimensions or settings.whiten)
    return vectors if apart or vectors.dtype.kind != "f" else np.nan_to_num(vectors)
