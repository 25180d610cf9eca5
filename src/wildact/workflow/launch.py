"""The shell words that start a rule's script."""

import shlex
import sys
from pathlib import Path

from wildact.core.installation import PACKAGE_ROOT, WORKFLOW_ROOT
from wildact.workflow.fingerprint import script_path
from wildact.workflow.folder import PRIVATE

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
IN_CHECKOUT = not WORKFLOW_ROOT.is_relative_to(PACKAGE_ROOT)


def launch(rule: str, results: Path, in_conda: bool, on_cluster: bool) -> str:
    if in_conda and not IN_CHECKOUT:
        sys.exit("error: --sdm conda needs a checkout of wildact, from which jobs get the library")
    variables = dict(ONE_THREAD)
    if IN_CHECKOUT:
        variables["PYTHONPATH"] = str(PACKAGE_ROOT.parent)
    words = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
    if on_cluster:
        # Numba takes no lock on its cache, so nodes with different processors must not share one.
        words.append(f'NUMBA_CACHE_DIR={shlex.quote(str(results / PRIVATE))}/numba/"$(hostname)"')
    python = "python" if in_conda else sys.executable
    # With `exec`, Snakemake is the job's parent, and the job can tell when it is gone.
    return " ".join(["exec env", *words, shlex.join([python, "-P", str(script_path(rule))])])
