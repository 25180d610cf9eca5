"""PyArrow imports pandas on first use if it can, which costs more than a short clip does."""

import sys

import pyarrow as pa


class _NoPandas:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def spare_pandas() -> None:
    """PyArrow looks for pandas only once, so hide it for that moment."""
    sys.meta_path.insert(0, _NoPandas())
    try:
        pa.array([0])
    finally:
        sys.meta_path.pop(0)
