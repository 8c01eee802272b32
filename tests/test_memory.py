import os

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
