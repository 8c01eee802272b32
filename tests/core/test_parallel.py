import os
import subprocess
import sys
import threading
import time

import pytest

from sklearn_topics._core._parallel import Workers


@pytest.mark.parametrize("n_jobs", [1, 2, 5])
def test_every_task_runs_once_and_results_keep_their_order(n_jobs):
    with Workers(n_jobs) as workers:
        for n_tasks in 0, 1, 3, 200:
            done = []
            results = workers.map(lambda i, done=done: done.append(i) or -i, range(n_tasks))
            assert results == [-i for i in range(n_tasks)]
            assert sorted(done) == list(range(n_tasks))


def test_an_idle_thread_takes_over_a_busy_ones_tasks():
    second_is_done = threading.Event()

    def task(i):
        if i == 1:
            second_is_done.set()
        return i > 0 or second_is_done.wait(30)

    with Workers(2) as workers:
        assert all(workers.map(task, range(4)))


def test_a_task_may_share_out_tasks_of_its_own():
    with Workers(3) as workers:
        sums = workers.map(lambda n: sum(workers.map(abs, range(n))), range(20))
    assert sums == [sum(range(n)) for n in range(20)]


@pytest.mark.parametrize(
    ("error", "in_caller"), [(KeyboardInterrupt, True), (ValueError, True), (MemoryError, False)]
)
def test_an_error_drops_the_waiting_tasks_and_leaves_no_thread(error, in_caller):
    caller, threads, done = threading.current_thread(), set(), []
    both_have_begun = threading.Barrier(2, timeout=30)

    def task(i):
        if threading.current_thread() not in threads:
            threads.add(threading.current_thread())
            both_have_begun.wait()
        if (threading.current_thread() is caller) == in_caller:
            raise error
        time.sleep(0.01)
        done.append(i)

    with pytest.raises(error), Workers(2) as workers:
        workers.map(task, range(2000))
    assert len(done) < 1000
    assert [thread for thread in threads if thread.is_alive()] == [caller]


AFTER_A_CLUSTER = """
import os
{before}
from distributed import Client

Client(n_workers=1, host="127.0.0.1", dashboard_address=None).close()
from sklearn_topics._core import _parallel

_parallel._n_cores = os.process_cpu_count = lambda: 8
print(_parallel.Workers(-1).n_threads)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps no first environment")
@pytest.mark.parametrize(
    ("variables", "before", "expected"),
    [
        ({}, "", 8),
        ({"OMP_NUM_THREADS": "1"}, "", 1),
        ({}, "os.environ['OMP_NUM_THREADS'] = '1'; import sklearn_topics._core._parallel", 1),
    ],
)
def test_only_the_users_limit_outlasts_a_dask_cluster(variables, before, expected):
    pytest.importorskip("distributed")
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("OMP_", "MALLOC_"))}
    command = [sys.executable, "-c", AFTER_A_CLUSTER.format(before=before)]
    assert int(subprocess.check_output(command, env=environment | variables)) == expected
