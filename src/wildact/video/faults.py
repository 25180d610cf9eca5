"""Tells a file's faults, which reject a clip, from the machine's, which must stop the run."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wildact.core.errors import ClipRejected
from wildact.dataset.media import as_text

_MACHINE_FAULTS = {errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.ENOSPC}


def raise_if_machine_fault(error: Exception) -> None:
    if isinstance(error, MemoryError) or getattr(error, "errno", None) in _MACHINE_FAULTS:
        raise error


@contextmanager
def blaming(path: str) -> Iterator[None]:
    """Put the file's name before a rejection such as "is empty"."""
    path = as_text(path)
    name = Path(path).name
    try:
        yield
    except ClipRejected as rejection:
        raise ClipRejected(f"{name} {rejection}") from None
    except (FileNotFoundError, NotADirectoryError):
        raise ClipRejected(f"{name} is missing: there is no {path}") from None
    except OSError as error:
        raise_if_machine_fault(error)
        raise ClipRejected(f"{name} cannot be read: {error.strerror}") from None
