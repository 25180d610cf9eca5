"""Run a command with its output in LOG, and print its CPU seconds, seconds and peak megabytes.

On Linux a process's peak memory starts from that of its parent. This one stays small, whereas a
benchmark may have rendered video.

    python benchmarks/stopwatch.py LOG COMMAND...
"""

import resource
import subprocess
import sys
import time
from pathlib import Path


def main() -> None:
    log, *command = sys.argv[1:]
    started = time.perf_counter()
    with Path(log).open("w") as output:
        status = subprocess.call(command, stdout=output, stderr=output)
    wall = time.perf_counter() - started
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    unit = 2**20 if sys.platform == "darwin" else 2**10
    print(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / unit)
    sys.exit(status)


if __name__ == "__main__":
    main()
