"""Parquet artifacts. Each says which format it is in, what it was made from, and if it failed."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from wildact.core.errors import ClipRejected, WildactError
from wildact.storage.atomic import atomic

FORMAT_VERSION = 2
_HEADER_KEY = b"wildact"


@dataclass(frozen=True)
class Header:
    """`key` is a digest of the input, settings and code; `info` is the stage's own."""

    format: int
    key: str
    rejected: str | None = None
    info: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Artifact:
    """A file to write, and the key to stamp it with."""

    path: Path
    key: str = ""

    def write(
        self,
        schema: pa.Schema,
        batches: Iterable[pa.Table],
        info: Mapping[str, Any] | None = None,
        rejected: str | None = None,
    ) -> None:
        """Stream each batch into a row group. `info` is read last, so batches may add to it."""
        with (
            atomic(self.path) as partial,
            pq.ParquetWriter(
                partial, schema, compression="zstd", use_dictionary=False, write_statistics=False
            ) as writer,
        ):
            for batch in batches:
                if batch.num_rows:
                    writer.write_table(batch)
            header = Header(FORMAT_VERSION, self.key, rejected, dict(info or {}))
            writer.add_key_value_metadata({_HEADER_KEY: json.dumps(vars(header))})

    def reject(self, schema: pa.Schema, reason: str) -> None:
        self.write(schema, [], rejected=reason)


def read_header(path: Path | str) -> Header:
    return _header(pq.read_metadata(path), path)


def stored_key(path: Path | str) -> str | None:
    """None for a file that is missing, damaged or not wildact's."""
    try:
        return read_header(path).key
    except OSError, ValueError, WildactError:
        return None


def open_artifact(path: Path | str) -> tuple[pq.ParquetFile, dict[str, Any]]:
    """The file and its `info`. A rejected clip's artifact raises the reason again."""
    file = pq.ParquetFile(path)
    header = _header(file.metadata, path)
    if header.rejected is not None:
        raise ClipRejected(header.rejected)
    return file, header.info


def read_artifact(path: Path | str) -> tuple[pa.Table, dict[str, Any]]:
    file, info = open_artifact(path)
    return file.read(use_threads=False), info


def _header(metadata: pq.FileMetaData, path: Path | str) -> Header:
    text = (metadata.metadata or {}).get(_HEADER_KEY)
    if text is None:
        raise WildactError(f"{path} was not written by wildact")
    fields = json.loads(text)
    if fields["format"] > FORMAT_VERSION:
        raise WildactError(f"{path} comes from a newer wildact: upgrade to read it")
    return Header(**fields)
