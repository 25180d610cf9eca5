"""Action recognition with evidence, from clips labelled only by class."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that a job pays only for what it imports.
_HOMES = {
    "SCLSVM": "wildact.classifiers.sclsvm",
    "read_annotations": "wildact.annotations.reading",
    "read_features": "wildact.storage.features",
    "read_scene_flow": "wildact.geometry.scene_flow.store",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wildact' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
