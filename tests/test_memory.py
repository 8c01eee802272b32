import os
import subprocess
import sys

import numpy as np
import pytest

from sklearn_topics import PLSA
from sklearn_topics._core import _memory


@pytest.mark.skipif(not hasattr(os, "sysconf"), reason="Windows has no control groups")
@pytest.mark.parametrize("limit", ["max\n", "1048576\n"])
def test_a_containers_limit_is_respected(monkeypatch, tmp_path, limit):
    (tmp_path / "limit").write_text(limit)
    monkeypatch.setattr(_memory, "_LIMIT_FILES", (tmp_path / "absent", tmp_path / "limit"))
    monkeypatch.setattr(_memory, "_memory_limit", _memory._memory_limit.__wrapped__)
    model, X = PLSA(100, max_iter=1), np.ones((2, 1000))
    if limit == "max\n":
        assert model.fit(X).components_.shape == (100, 1000)
    else:
        with pytest.raises(MemoryError, match="100 topics of 1,000 words"):
            model.fit(X)


UNDER_A_LIMIT = """
import os, resource, signal
import sklearn_topics
from sklearn_topics.datasets import make_topics

X = make_topics(1500, 3000, 10, random_state=0).data
for name in "PLSA", "ARTMTransformer", "GibbsLDA", "LSI", "NMF":
    model = getattr(sklearn_topics, name)(40, max_iter=2, tol=0, n_jobs=4)
    for megabytes in 1, 15, 40, 73, 110, 200, 400:
        if not (child := os.fork()):
            signal.alarm(60)
            used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (used + megabytes * 2**20, -1))
            try:
                model.fit(X)
            except MemoryError:
                os._exit(7)
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="it maps terabytes")
def test_under_a_limit_on_the_address_space_a_fit_ends_or_raises_memory_error():
    output = subprocess.check_output([sys.executable, "-c", UNDER_A_LIMIT], text=True)
    outcomes = np.array(output.split(), int).reshape(5, -1)
    assert set(outcomes.ravel()) == {0, 7}
    assert outcomes[:, 0].all()
    assert not outcomes[:, -1].any()
