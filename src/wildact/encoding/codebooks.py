"""Fit a codebook to training features, and encode clips with it.

An encoding is a sum over local features. The whole clip, a space-time block and a candidate
region are only different subsets of them, so all take one path, a chunk at a time.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wildact.core.errors import ClipRejected
from wildact.core.regions import Regions
from wildact.encoding.encoded import Encoded
from wildact.encoding.methods import METHODS, Method
from wildact.encoding.projection import Projection
from wildact.encoding.sampling import sample_features
from wildact.settings.encoding import EncodingSettings
from wildact.storage.features import FeatureFile
from wildact.storage.state import State

_LEAST_SAMPLE = 20_000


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

    def sums(self, vectors: NDArray, places: NDArray, inside: NDArray[np.bool_]) -> NDArray:
        """(blocks + R, width) sums of (N, D) vectors at (N, 3) places, `inside` (R, N) regions."""
        members = np.vstack([_block_members(places, self.settings.blocks), inside])
        sums = [
            part.method.sums(part.projection(vectors[:, part.start : part.stop], places), members)
            for part in self.channels
        ]
        return np.hstack(sums, dtype=np.float32)

    def empty_sums(self, regions: int) -> NDArray[np.float32]:
        width = sum(part.method.width for part in self.channels)
        return np.zeros((self._block_count + regions, width), np.float32)

    def normalise(self, sums: NDArray[np.float32]) -> Encoded:
        """Every channel weighs the same within a block, and every block within the clip."""
        if self.settings.root:
            sums = np.copysign(np.sqrt(np.abs(sums)), sums)
        edges = np.cumsum([part.method.width for part in self.channels])[:-1]
        parts = zip(self.channels, np.hsplit(sums, edges), strict=True)
        rows = _unit(np.hstack([_unit(part.method.balance(own)) for part, own in parts]))
        blocks, regions = np.vsplit(rows, [self._block_count])
        whole = _unit(blocks.ravel())
        if not len(regions):
            return Encoded(whole)
        sparse = METHODS[self.settings.method].SPARSE
        return Encoded(whole, csr_array(regions) if sparse else regions)

    @property
    def _block_count(self) -> int:
        return int(np.prod(self.settings.blocks, axis=1).sum())


def fit_codebook(files: Sequence[FeatureFile], settings: EncodingSettings, seed: int) -> Codebook:
    """`files` are the training clips' features, all of one kind."""
    rng = np.random.default_rng(seed)
    method = METHODS[settings.method]
    spans = _spans(files[0].channels)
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
        vectors, places = np.zeros((1, spans[-1][1])), np.zeros((1, 3), np.float32)
        size = 1
        notes.append("No training clip has any feature of this kind, so it tells nothing.")
    channels = []
    for start, stop in spans:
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
    """One clip under each codebook, from one pass over its features."""
    for codebook in codebooks:
        _check_width(file, codebook)
    totals = [codebook.empty_sums(len(regions) if regions else 0) for codebook in codebooks]
    for views in file.views():
        # A mirror image counts in the regions of its original, as if they were mirrored too.
        inside = regions.contain(views[0]) if regions else np.zeros((0, len(views[0])), bool)
        for view in views:
            places = file.extent.relative(view)
            for codebook, total in zip(codebooks, totals, strict=True):
                total += codebook.sums(view.vector, places, inside)
    return [codebook.normalise(total) for codebook, total in zip(codebooks, totals, strict=True)]


def _check_width(file: FeatureFile, codebook: Codebook) -> None:
    found, expected = sum(file.channels.values()), codebook.channels[-1].stop
    if len(file) and found != expected:
        raise ClipRejected(
            f"its features have {found} values each, but the training clips' have {expected}"
        )


def _spans(channels: Mapping[str, int]) -> list[tuple[int, int]]:
    stops = np.cumsum(list(channels.values())).tolist()
    return list(zip([0, *stops], stops, strict=False))


def _block_members(places: NDArray, grids: Sequence[tuple[int, int, int]]) -> NDArray[np.bool_]:
    """(blocks, N): whether each place lies in each cell of each grid."""
    members = []
    for grid in grids:
        cells = np.ravel_multi_index(tuple((places * grid).astype(int).T), grid, mode="clip")
        members.append(cells == np.arange(np.prod(grid))[:, None])
    return np.vstack(members)


def _unit(vectors: NDArray) -> NDArray:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)
