"""Where the workflow's own files are."""

from pathlib import Path

PACKAGE_ROOT = Path(__file__).resolve().parents[1]
_BUNDLED = PACKAGE_ROOT / "bundle"

# A wheel carries them inside the package; a checkout has them at its top.
WORKFLOW_ROOT = _BUNDLED if _BUNDLED.is_dir() else PACKAGE_ROOT.parents[1]
SNAKEFILE = WORKFLOW_ROOT / "Snakefile"
