"""Numba's compiler, with its cache wherever one can be written."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(**options: Any) -> Callable[[Callable], Any]:
    # A callee that stays a function is one copy when just compiled and another when loaded from the
    # cache, and under `fastmath` the two round differently.
    options["forceinline"] = True

    def compile_(function: Callable) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # a read-only installation, and no home to write in
            return njit(**options)(function)

    return compile_
