"""Fitted state as plain data: nested dicts and lists of JSON values and arrays. No code."""

import io
import json
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

State: TypeAlias = dict[str, Any]

_ARRAY = "$array"


def flatten(state: State) -> tuple[str, dict[str, bytes]]:
    """The state as JSON text, and the arrays that the text names, each in NumPy's format."""
    arrays: dict[str, bytes] = {}

    def set_aside(value: np.ndarray | np.generic) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        name = f"{len(arrays)}.npy"
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        arrays[name] = buffer.getvalue()
        return {_ARRAY: name}

    return json.dumps(state, default=set_aside), arrays


def unflatten(text: str | bytes, arrays: Mapping[str, bytes]) -> State:
    def restore(entry: dict[str, Any]) -> Any:
        if _ARRAY in entry:
            return np.load(io.BytesIO(arrays[entry[_ARRAY]]), allow_pickle=False)
        return entry

    return json.loads(text, object_hook=restore)
