"""Opening stored descriptors, for the scripts that encode them."""

from importlib import import_module
from pathlib import Path

from wildact.storage.features import FeatureFile


def open_descriptors(path: Path, mirror_module: str | None) -> FeatureFile:
    """With their mirrored twins, if the encoding asks for those and the kind can give them."""
    mirror = import_module(mirror_module).mirror if mirror_module else None
    return FeatureFile(path, mirror)
