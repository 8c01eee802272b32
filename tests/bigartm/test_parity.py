"""With numeric taus, a fit is BigARTM's. make.py recorded its results."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sklearn_topics import ARTMTransformer

RECORD = json.loads(Path(__file__).with_name("recorded.json").read_text("utf-8"))


@pytest.mark.parametrize("case", RECORD["cases"].values(), ids=RECORD["cases"])
def test_topics_and_mixtures_are_bigartms(case, instruction_set):
    X = np.array(RECORD["X"])
    model = ARTMTransformer(
        **RECORD["settings"], **case["taus"], init=np.array(case["start"]), tol=0
    ).fit(X)
    assert_allclose(model.components_, case["topics"], atol=1e-5)
    assert_array_equal(model.components_ == 0, np.equal(case["topics"], 0))
    assert_allclose(model.transform(X), case["mixtures"], atol=1e-5)
