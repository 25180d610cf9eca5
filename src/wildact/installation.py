"""Where the workflow's own files are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_BUNDLED = _PACKAGE / "bundle"

# A wheel carries them inside the package; a checkout has them at its top.
WORKFLOW_ROOT = _BUNDLED if _BUNDLED.is_dir() else _PACKAGE.parents[1]
