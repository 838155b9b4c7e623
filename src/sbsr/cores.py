"""How many threads or workers are worth starting."""

import math
import os
from contextlib import suppress
from pathlib import Path

CGROUP = Path("/sys/fs/cgroup")
QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])
"""For versions 2 and 1 of Linux's control groups: a container's microseconds of CPU, then their period."""


def usable_cores() -> int:
    """The cores that this process may use, within its affinity mask and its container's quota.

    joblib and loky count the same way, but importing either would add 40 ms to a command.
    """
    cores = os.process_cpu_count() or 1
    for names in QUOTA_FILES:
        with suppress(OSError, ValueError):  # No such files, or the quota is "max".
            quota, period = (int(word) for name in names for word in (CGROUP / name).read_bytes().split())
            if quota > 0:
                cores = min(cores, math.ceil(quota / period))
    return cores
