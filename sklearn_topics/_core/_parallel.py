"""Threads for the kernels.

Each fit or transform has a pool of its own: a global pool, like OpenMP's, hangs after a fork.
"""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, cached_property
from numbers import Integral
from threading import Lock
from typing import Any, Self

import joblib
import numpy as np
from threadpoolctl import ThreadpoolController

from ._blocks import even_slices
from ._memory import has_address_space

_MOST_THREADS = 1024  # above any machine's cores, and below its limit on threads
# OpenBLAS maps a buffer of 32 MiB for each thread that calls it, and NumPy and SciPy each have an
# OpenBLAS. If that fails, it hangs or ends the process.
_BLAS_BYTES = 72 << 20
_THREAD_BYTES = _BLAS_BYTES + (184 << 20)  # with a stack, a malloc arena, and a task's own arrays
_n_cores = cache(joblib.cpu_count)  # It knows a container's quota, and is slow.


def _thread_limit() -> str:
    """``OMP_NUM_THREADS``, which joblib and Dask set in their workers to a share of the cores.

    To do so, a local Dask cluster sets it to 1 in this process too, and leaves it there.
    """
    limit = os.environ.get("OMP_NUM_THREADS", "")
    if limit == "1" and "distributed" in sys.modules and "MALLOC_TRIM_THRESHOLD_" in os.environ:
        import psutil  # Dask's own dependency; it reads the variables with which we were started

        return _LIMIT_AT_IMPORT or psutil.Process().environ().get("OMP_NUM_THREADS", "")
    return limit


_LIMIT_AT_IMPORT = ""
_LIMIT_AT_IMPORT = _thread_limit()


class Workers:
    """Runs tasks on ``n_jobs`` threads, of which the caller's is one. Use it in ``with``."""

    def __init__(self, n_jobs: int | None) -> None:
        if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
            raise ValueError(f"n_jobs must be None or an integer other than 0, got {n_jobs!r}.")
        self._n_jobs = 1 if n_jobs is None else int(n_jobs)
        self._helpers: list[ThreadPoolExecutor] = []

    @cached_property
    def n_threads(self) -> int:
        if self._n_jobs > 0:
            return min(self._n_jobs, _MOST_THREADS)
        share = _thread_limit().partition(",")[0]
        n_threads = min(_n_cores(), os.process_cpu_count() or 1) + 1 + self._n_jobs
        return max(1, min(n_threads, int(share)) if share.isdecimal() else n_threads)

    def map[Task, Result](
        self, function: Callable[[Task], Result], tasks: Sequence[Task]
    ) -> list[Result]:
        """Results in the order of the tasks. Ctrl-C takes effect when the running tasks end."""
        n_runs = min(self.n_threads, len(tasks)) if len(tasks) > 1 else 1
        while n_runs > 1 and not has_address_space((n_runs - 1) * _THREAD_BYTES):
            n_runs //= 2
        if n_runs == 1:
            return [function(task) for task in tasks]
        results: list[Any] = [None] * len(tasks)
        # Over repeated calls a thread gets the same run of tasks, whose data is in its core's
        # cache. When it is done, it takes from the far end of the others' runs.
        runs = [deque(range(len(tasks))[run]) for run in even_slices(len(tasks), n_runs)]

        def work(own: int) -> None:
            try:
                for take in runs[own].popleft, *(run.pop for run in runs[own + 1 :] + runs[:own]):
                    while True:
                        try:
                            index = take()
                        except IndexError:
                            break
                        results[index] = function(tasks[index])
            except BaseException:
                for run in runs:
                    run.clear()
                raise

        self._helpers += [ThreadPoolExecutor(1) for _ in range(len(self._helpers), n_runs - 1)]
        helpers = [self._helpers[run - 1].submit(work, run) for run in range(1, n_runs)]
        work(0)
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        return results

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for helper in self._helpers:
            helper.shutdown()


@cache
def _blas() -> ThreadpoolController:
    from scipy.linalg.blas import dgemm

    if not has_address_space(_BLAS_BYTES):
        raise MemoryError("The limit on the address space (ulimit -v) leaves no room for a fit.")
    controller = ThreadpoolController().select(user_api="blas")
    with controller.limit(limits=1):
        # The buffers last, so they are mapped now. A smaller product would do without them.
        square = np.zeros((256, 256))
        dgemm(1, square @ square, square)
    return controller


_blas_lock = Lock()
_blas_limit = ExitStack()
_blas_holders = 0


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Hold BLAS at one thread, since its results vary with its thread count.

    The limit is process-wide, so among concurrent fits only the last to end lifts it.
    """
    global _blas_holders
    with _blas_lock:
        if _blas_holders == 0:
            _blas_limit.enter_context(_blas().limit(limits=1))
        _blas_holders += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_holders -= 1
            if _blas_holders == 0:
                _blas_limit.close()
