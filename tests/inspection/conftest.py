import pytest
from subjects import MODELS, fitted


@pytest.fixture(params=MODELS)
def model(request):
    """Each kind of model, fitted to the three subjects. Tests must not change it."""
    return fitted(request.param)
