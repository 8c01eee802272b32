"""Which of a search's parameters change the vocabulary, and so the scale of perplexity."""

from collections.abc import Iterator, Mapping, Sequence
from inspect import isclass, signature
from typing import Any

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation

import sklearn_topics

from ..regularizers._base import Regularizer

# The parameters through which a model that takes texts chooses its words.
_VOCABULARY_PARAMETERS = {"vectorizer", "text"}


def vocabulary_groups(candidates: Sequence[Mapping[str, Any]]) -> np.ndarray:
    """Equal numbers for candidates that differ only in the topic model.

    A search reports nothing but names and values, so the model's step is known by its parameters:
    it is given as a whole estimator, or all that are searched belong to topic models.
    """
    known = _model_parameters()
    settings = [setting for params in candidates for setting in params.items()]
    models = {key for key, value in settings if "n_components" in params_of(value)}
    names = [key.rpartition("__") for key, _ in settings if key not in models]
    foreign = {step for step, _, name in names if name not in known}
    steps = models | {step for step, _, _ in names if step and step not in foreign}

    def changes_vocabulary(key: str) -> bool:
        is_in_model = key in known or f"{key}__".startswith(tuple(f"{step}__" for step in steps))
        return not is_in_model or not _VOCABULARY_PARAMETERS.isdisjoint(key.split("__"))

    groups: dict[Any, int] = {}
    numbers = []
    for params in candidates:
        others = sorted(
            # An object's repr can leave out what sets it apart, and a search reuses the object.
            (key, repr(value) if np.isscalar(value) or isinstance(value, tuple) else str(id(value)))
            for key, value in params.items()
            if changes_vocabulary(key)
        )
        numbers.append(groups.setdefault(tuple(others), len(groups)))
    return np.array(numbers)


def params_of(value: Any) -> dict[str, Any]:
    return value.get_params() if hasattr(value, "get_params") else {}


def _model_parameters() -> set[str]:
    """Those of every topic model and regularizer, the user's own regularizers included."""
    public = (getattr(sklearn_topics, name) for name in dir(sklearn_topics))
    classes = [*public, LatentDirichletAllocation, *_subclasses(Regularizer)]
    return {name for cls in classes if isclass(cls) for name in signature(cls).parameters}


def _subclasses(cls: type[Any]) -> Iterator[type]:
    for subclass in cls.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)
