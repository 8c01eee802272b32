"""Checks of input and parameters, made before any native code runs."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.utils import check_random_state, check_scalar


def check_integer(value: Any, name: str, low: int, high: int | None = None) -> int:
    return int(check_scalar(value, name, Integral, min_val=low, max_val=high))


def check_number(
    value: Any, name: str, low: float | None = None, high: float | None = None
) -> float:
    """A finite number within inclusive bounds."""
    check_scalar(value, name, Real, min_val=low, max_val=high)
    if not np.isfinite(value):
        raise ValueError(f"{name} must be finite, got {value}.")
    return float(value)


def check_option(value: Any, name: str, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, got {value!r}.")
    return value


def rereadable(X: Any) -> Any:
    """A list in place of an iterator: each part of a ``FeatureUnion``, for one, reads X anew."""
    return list(X) if isinstance(X, Iterator) else X


def is_auto(value: Any) -> bool:
    """Whether a parameter that may also be an array is ``"auto"``."""
    return isinstance(value, str) and value == "auto"


def make_generator(random_state: Any) -> np.random.Generator:
    """A generator from None, a seed, a ``RandomState`` or a ``Generator``."""
    if isinstance(random_state, np.random.Generator | Integral):
        return np.random.default_rng(random_state)  # type: ignore[arg-type]
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1, size=4))


def check_structure(X: Any) -> None:
    """Refuse raw text, and sparse arrays that point outside themselves.

    SciPy checks neither indices set by hand nor those given to its constructors.
    """
    if sp.issparse(X):
        if X.format in ("csr", "csc") and X.ndim == 2:
            _check_compressed(X)
    elif _holds_text(X):
        raise ValueError(
            "X holds strings, but this estimator takes a matrix of documents by words. For raw "
            "text, use TopicModel(estimator), or put a vectorizer before it in a Pipeline."
        )


def _holds_text(X: Any) -> bool:
    if isinstance(X, list | tuple):
        return any(isinstance(item, str | bytes) for item in X[:100])
    return isinstance(X, str) or (getattr(X, "ndim", 0) == 1 and _holds_text(list(X[:100])))


def _check_compressed(X: Any) -> None:
    n_major, n_minor = X.shape if X.format == "csr" else X.shape[::-1]
    indptr, indices = X.indptr, X.indices
    if indptr.dtype.kind != "i" or indices.dtype.kind != "i":
        fault = "indptr and indices must be signed integers"
    elif indptr.shape != (n_major + 1,) or indptr[0] != 0 or (indptr[1:] < indptr[:-1]).any():
        fault = f"indptr must hold {n_major + 1} offsets that start at 0 and never decrease"
    elif indices.ndim != 1 or indices.shape != X.data.shape or indptr[-1] > len(indices):
        fault = "indptr, indices and data disagree on the number of entries"
    elif indptr[-1] and not 0 <= indices.min() <= indices.max() < n_minor:
        fault = f"indices must lie between 0 and {n_minor - 1}"
    else:
        return
    raise ValueError(f"X is a malformed sparse matrix: {fault}.")
