"""Storing and opening a clip's descriptors, for the scripts."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from itertools import chain, islice
from pathlib import Path

from wildact.core.features import Extent, LocalFeatures
from wildact.storage.artifact import Artifact
from wildact.storage.features import FeatureFile, write_features


def store_descriptors(
    target: Artifact,
    chunks: Iterator[LocalFeatures],
    extent: Extent,
    channels: Mapping[str, int] | None = None,
) -> None:
    """Without `channels` the vector is one channel, as wide as it turns out to be."""
    first = list(islice(chunks, 1))
    whole = {"vector": first[0].vector.shape[1]} if first else {}
    write_features(target, chain(first, chunks), extent, channels or whole)


def open_descriptors(path: Path, mirror_module: str | None) -> FeatureFile:
    """With their mirrored twins, if the encoding asks for those and the kind can give them."""
    mirror = import_module(mirror_module).mirror if mirror_module else None
    return FeatureFile(path, mirror)
