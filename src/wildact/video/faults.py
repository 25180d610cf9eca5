"""Tells a file's faults, which reject a clip, from the machine's, which must stop the run."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from wildact.core.errors import ClipRejected
from wildact.dataset.media import as_text

# FFmpeg gives other codes, EIO among them, for damaged content.
_LACK_OF_RESOURCES = {errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.ENOSPC}
# These say something about the path. They are part of its signature, so each run tries again.
_NO_ACCESS = {errno.EACCES, errno.EPERM, errno.ELOOP, errno.ENAMETOOLONG}
# A decoder holds up to about 20 frames.
_DECODER_BYTES_A_PIXEL = 48


def raise_if_machine_fault(error: Exception) -> None:
    """For the errors of FFmpeg, which never reads a file itself."""
    if isinstance(error, MemoryError) or getattr(error, "errno", None) in _LACK_OF_RESOURCES:
        raise error


def raise_if_short_of_memory(pixels: int) -> None:
    """A decoder that cannot get a frame's memory calls the data invalid."""
    np.empty(_DECODER_BYTES_A_PIXEL * pixels, np.uint8)


@contextmanager
def blaming(path: str) -> Iterator[None]:
    """Put the file's name before a rejection such as "is empty"."""
    path = as_text(path)
    name = Path(path).name
    try:
        yield
    except ClipRejected as rejection:
        raise ClipRejected(f"{name} {rejection}") from None
    except FileNotFoundError, NotADirectoryError:
        raise ClipRejected(f"{name} is missing: there is no {path}") from None
    except OSError as error:
        if error.errno not in _NO_ACCESS:
            error.add_note(f"while reading {path}")
            raise
        raise ClipRejected(f"{name} cannot be read: {error.strerror}") from None
