"""Checks of input and parameters, made before any native code runs."""

import sys
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.utils import check_random_state, check_scalar

from ._containers import as_column, as_list
from ._corpus import check_width
from ._memory import check_memory
from ._sparse_faults import find_fault

# Counts of these types stay as they are, to be converted once.
COUNT_TYPES = [np.float64, np.float32, np.int64, np.int32]


def check_integer(value: Any, name: str, low: int, high: int | None = None) -> int:
    return int(check_scalar(value, name, Integral, min_val=low, max_val=high))


def check_number(
    value: Any, name: str, low: float | None = None, high: float | None = None
) -> float:
    """A finite number within inclusive bounds."""
    check_scalar(value, name, Real, min_val=low, max_val=high)
    if not abs(value) <= sys.float_info.max:
        raise ValueError(f"{name} must be finite, got {value}.")
    return float(value)


def check_option(value: Any, name: str, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, got {value!r}.")
    return value


def did_you_mean(word: Any, known: Iterable[str]) -> str:
    """A sentence that offers known words spelt nearly so, to end a message; empty without any."""
    close = get_close_matches(str(word).lower(), list(map(str, known)), cutoff=0.75)
    return f" Did you mean {' or '.join(map(repr, close))}?" if close else ""


def rereadable(X: Any) -> Any:
    """A list in place of an iterator: each part of a ``FeatureUnion``, for one, reads X anew."""
    return list(X) if isinstance(X, Iterator) else X


def is_auto(value: Any) -> bool:
    """Whether a parameter that may also be an array is ``"auto"``."""
    return isinstance(value, str) and value == "auto"


def make_generator(random_state: Any) -> np.random.Generator:
    """A generator from None, a seed, a ``RandomState`` or a ``Generator``."""
    if isinstance(random_state, np.random.RandomState | None):
        random_state = check_random_state(random_state).randint(2**31 - 1, size=4)
    elif not isinstance(random_state, np.random.Generator):
        random_state = check_integer(random_state, "random_state", 0)
    return np.random.default_rng(random_state)


def array_checks(non_negative: bool) -> dict[str, Any]:
    """What to ask of scikit-learn's ``check_array`` for a matrix of documents."""
    return {
        "accept_sparse": "csr",
        "dtype": COUNT_TYPES,
        "ensure_non_negative": non_negative,
        # ``Corpus.from_matrix`` refuses NaN, with advice that suits counts.
        "ensure_all_finite": "allow-nan",
    }


def check_structure(X: Any, name: str = "X") -> None:
    """Refuse raw text, and sparse arrays that point outside themselves or could never be read.

    SciPy checks neither indices set by hand nor those given to its constructors, and its
    conversions between formats trust them.
    """
    if sp.issparse(X):
        if X.ndim != 2:
            raise ValueError(f"{name} must have 2 dimensions, got shape {X.shape}.")
        check_width(X.shape[1])
        # A sparse shape costs nothing until each row and column gets its totals.
        n_rows, n_columns = X.shape
        check_memory(32 * (n_rows + n_columns), f"A matrix of {n_rows:,} by {n_columns:,}")
        if fault := find_fault(X):
            raise ValueError(f"{name} is a malformed sparse matrix: {fault}.")
    elif _holds_text(X):
        raise ValueError(
            "X holds strings, but this estimator takes a matrix of documents by words. For raw "
            "text, use TopicModel(estimator), or put a vectorizer before it in a Pipeline."
        )


def _holds_text(X: Any) -> bool:
    if isinstance(X, list | tuple):
        return any(isinstance(item, str | bytes) for item in X[:100])
    is_column = getattr(X, "ndim", 0) == 1 or as_column(X) is not None
    return isinstance(X, str) or (is_column and _holds_text(as_list(X[:100])))
