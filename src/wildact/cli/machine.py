"""What a command may use: the limits in force, which may be less than the host has."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


@dataclass(frozen=True)
class Machine:
    """Where jobs run: on this machine's cores, or where a Snakemake profile says."""

    cores: int | None = None
    profile: str | None = None

    @property
    def arguments(self) -> list[object]:
        if self.profile:
            return ["--profile", self.profile, *(["--cores", self.cores] if self.cores else [])]
        limits = ["--cores", self.cores or usable_cores(), "--resources", f"mem_mb={usable_mb()}"]
        # `none` turns off a site's $SNAKEMAKE_PROFILE.
        return ["--profile", "none", *limits]


def usable_cores() -> int:
    process = psutil.Process()
    limits = [len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count()]
    limits += [_allocated("SLURM_CPUS_PER_TASK"), _allocated("SLURM_CPUS_ON_NODE")]
    quotas = [*_limits("", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min(filter(None, [*limits, *(-(-quota // period) for quota, period in quotas)]))


def usable_mb() -> int:
    limits = [*_limits("", "memory.max"), *_limits("memory", "memory.limit_in_bytes")]
    megabytes = min([psutil.virtual_memory().total, *(limit for [limit] in limits)]) // 2**20
    shares = _allocated("SLURM_MEM_PER_CPU") * usable_cores()
    return min(filter(None, [megabytes, _allocated("SLURM_MEM_PER_NODE"), shares]))


def _allocated(variable: str) -> int:
    text = os.environ.get(variable, "")
    return int(text) if text.isdecimal() else 0


def _limits(controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in these files, for this process's control group and each one above it."""
    lines = _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else []
    for _, controllers, place in (line.split(":", 2) for line in lines):
        if controller in controllers.split(","):
            own = Path(place.lstrip("/"))
            for folder in (_CGROUPS / controller / each for each in (own, *own.parents)):
                # "max" and -1 mean that there is no limit.
                with suppress(OSError, ValueError):
                    words = " ".join((folder / name).read_text() for name in names).split()
                    if min(numbers := list(map(int, words))) > 0:
                        yield numbers
