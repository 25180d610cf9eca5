"""Where the workflow's own files are, and how its processes are set up."""

from pathlib import Path

PACKAGE_ROOT = Path(__file__).resolve().parents[1]
_BUNDLED = PACKAGE_ROOT / "bundle"

# A wheel carries them inside the package; a checkout has them at its top.
WORKFLOW_ROOT = _BUNDLED if _BUNDLED.is_dir() else PACKAGE_ROOT.parents[1]
SNAKEFILE = WORKFLOW_ROOT / "Snakefile"
DEFAULT_PROFILE = WORKFLOW_ROOT / "profiles/default"
IN_CHECKOUT = WORKFLOW_ROOT != _BUNDLED

# One thread a job: results then do not depend on the number of cores.
ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "OPENCV_FOR_THREADS_NUM",
    ),
    "1",
)
