"""Fitted state in a Parquet file: codebooks, classifiers and whole models."""

import hashlib
from collections import defaultdict
from pathlib import Path

import pyarrow as pa

from wildact.errors import WildactError
from wildact.schemas.fitted import FITTED
from wildact.storage.artifact import Artifact, read_artifact
from wildact.storage.state import State, flatten, unflatten

_TEXT = "state.json"
# Parquet cannot hold one value of 2 GB, which a large codebook can reach.
_PIECE_BYTES = 2**26


def write_state(target: Artifact, state: State) -> None:
    text, arrays = flatten(state)
    parts = {_TEXT: text.encode(), **arrays}
    pieces = (
        pa.table([[name], [content[start : start + _PIECE_BYTES]]], schema=FITTED)
        for name, content in parts.items()
        for start in range(0, len(content), _PIECE_BYTES)
    )
    target.write(FITTED, pieces, {"sha256": _digest(parts)})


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
