import numpy as np
import pytest
from sklearn.base import BaseEstimator


class GivenTopics(BaseEstimator):
    def fit(self, X, y=None):
        return self


@pytest.fixture
def model_of():
    """Make a fitted model with the given topics and other fitted attributes."""

    def make(components, **attributes):
        model = GivenTopics()
        vars(model).update(attributes, components_=np.asarray(components, float))
        return model

    return make
