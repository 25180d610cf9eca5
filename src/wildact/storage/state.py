"""Fitted state as plain data, and in a Parquet file: codebooks, classifiers and whole models.

A state is nested dicts and lists of JSON values and arrays, so loading one runs no code.
"""

import hashlib
import io
import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from wildact.core.errors import WildactError
from wildact.storage.artifact import Artifact, read_artifact

type State = dict[str, Any]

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


# A JSON text and the NumPy arrays that it names, each in one or more rows.
FITTED = pa.schema([("name", pa.string()), ("content", pa.large_binary())])

_TEXT = "state.json"
# Parquet cannot hold one value of 2 GB, which a large codebook can reach.
_PIECE_BYTES = 2**26


def write_state(target: Artifact, state: State, info: State | None = None) -> None:
    """`info` is about the state, and no part of it."""
    text, arrays = flatten(state)
    parts = {_TEXT: text.encode(), **arrays}
    pieces = (
        pa.table([[name], [content[start : start + _PIECE_BYTES]]], schema=FITTED)
        for name, content in parts.items()
        for start in range(0, len(content), _PIECE_BYTES)
    )
    target.write(FITTED, pieces, {"sha256": _digest(parts), **(info or {})})


def read_state(path: Path) -> State:
    table, info = read_artifact(path)
    pieces = defaultdict(list)
    for name, piece in zip(table["name"], table["content"], strict=True):
        pieces[name.as_py()].append(piece.as_buffer())
    parts = {name: b"".join(content) for name, content in pieces.items()}
    if _digest(parts) != info["sha256"]:
        raise WildactError(f"{path} is damaged: its content does not match its checksum")
    return unflatten(parts.pop(_TEXT), parts)


def _digest(parts: dict[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, content in parts.items():
        digest.update(name.encode())
        digest.update(content)
    return digest.hexdigest()
