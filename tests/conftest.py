import importlib.util
import os
from pathlib import Path

import pytest
from hypothesis import settings

from sklearn_topics import _kernels
from sklearn_topics._kernels.cpu import runnable_instruction_sets

SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.register_profile("thorough", deadline=None, max_examples=2000, database=None)
settings.load_profile("seeded")

# A build with sanitizers has only one.
FORCED = os.environ.get("SKLEARN_TOPICS_ISA")
INSTRUCTION_SETS = [FORCED] if FORCED else runnable_instruction_sets()


@pytest.fixture(params=INSTRUCTION_SETS)
def instruction_set(request, monkeypatch):
    """Run the test once with each build of the kernels."""
    monkeypatch.setattr(_kernels, "instruction_set", request.param)
    return request.param


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the public corpora in ../shared/data")
    return SHARED / "data"


@pytest.fixture(scope="session")
def referee(corpora):
    """Loaders of those corpora, and measures of quality that share no code with ours."""
    spec = importlib.util.spec_from_file_location("referee", SHARED / "referee.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
