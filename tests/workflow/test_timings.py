"""What a job records about its tasks."""

import subprocess
import sys

from wildact.workflow.timings import stage_costs

JOB = """
import pathlib, sys
from wildact.workflow.timings import Ledger

ledger = Ledger(pathlib.Path(sys.argv[1]), "run", "batch")
for stage, megabytes in (("small", 1), ("large", 100)):
    with ledger.timing({"stage": stage, "outputs": [stage], "needs": {}, "expected_ms": 1}):
        b"x" * (megabytes * 2**20)
"""


def test_a_stages_peak_memory_is_its_jobs_and_not_the_planners(tmp_path):
    _plan = b"x" * (300 * 2**20)
    subprocess.run([sys.executable, "-c", JOB, tmp_path], check=True)
    peaks = {stage: memory for stage, (_, _, memory) in stage_costs(tmp_path).items()}
    assert peaks["small"] < 100 < peaks["large"] < 300
