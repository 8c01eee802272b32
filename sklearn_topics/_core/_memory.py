"""Refuses work that cannot fit, before the system grants the memory and then kills the process."""

import math
import mmap
import os
import sys
from functools import cache
from pathlib import Path

# Where a container finds its limit, under either version of Linux's control groups.
_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@cache
def _memory_limit() -> float:
    if not hasattr(os, "sysconf"):
        return math.inf  # Windows commits memory when it is allocated, so NumPy refuses in time.
    texts = [Path(file).read_text().strip() for file in _LIMIT_FILES if os.access(file, os.R_OK)]
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([physical, *(int(text) for text in texts if text != "max")])


def has_address_space(n_bytes: int) -> bool:
    """Whether a limit such as ``ulimit -v`` leaves this much."""
    if sys.platform == "win32":
        return True
    import resource

    if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
        try:
            mmap.mmap(-1, n_bytes, mmap.MAP_PRIVATE, prot=0).close()
        except OSError:
            return False
    return True


def check_memory(n_bytes: float, purpose: str) -> None:
    if n_bytes > _memory_limit():
        raise MemoryError(
            f"{purpose} needs {n_bytes / 2**30:,.1f} GiB, but this machine has "
            f"{_memory_limit() / 2**30:,.1f} GiB. Use fewer topics, words or documents."
        )
