"""The forms in which users bring their texts."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp

from .._core._containers import as_frame, as_list

type Document = str | list[str] | tuple[str, ...]

# Rows of a table are told from lists of tokens by this many of them.
_N_ROWS_CHECKED = 100
# A token may be a phrase, but with this many spaces or characters it is running text.
_TEXT_SPACES, _TEXT_LENGTH = 5, 60


def as_documents(X: Any) -> list[Document]:
    """A list of texts and token lists, with "" for each missing value."""
    if (frame := as_frame(X)) is not None and len(frame.columns) == 1:
        X = frame.get_column(frame.columns[0]).to_native()
    if isinstance(X, str | bytes | Mapping) or not (isinstance(X, Iterable) or frame is not None):
        raise ValueError(
            f"X must be a list, Series or other iterable of texts, got a {type(X).__name__}."
        )
    if sp.issparse(X):
        raise ValueError("X is a matrix, not texts. Give it straight to a topic estimator.")
    if len(shape := getattr(X, "shape", ())) > 1:
        if shape[1:] != (1,):
            raise ValueError(
                f"X must be one column of texts, got shape {shape}. "
                "Select the column, or give a ColumnTransformer one vectorizer for each."
            )
        X = np.asarray(X, object).ravel()
    items = _texts_of_rows(as_list(X))
    if set(map(type, items)) <= {str, list, tuple}:
        return items
    return [_as_document(item, position) for position, item in enumerate(items)]


def _texts_of_rows(items: list[Any]) -> list[Any]:
    """Unpack rows of one column, as a database cursor or a CSV reader gives. Refuse wider ones."""
    rows = items[:_N_ROWS_CHECKED]
    if not rows or not all(map(_is_row, rows)) or len(set(map(len, rows))) > 1:
        return items
    are_lists = isinstance(rows[0], list)
    have_texts = 2 * sum(any(map(_is_running_text, row)) for row in rows) > len(rows)
    if len(rows[0]) == 1 and (have_texts or not are_lists):
        is_column = all(_is_row(row) and len(row) == 1 for row in items)
        return [row[0] for row in items] if is_column else items
    # One list with a long token may well be a document.
    if have_texts and (len(rows) > 1 or not are_lists):
        raise ValueError(
            f"X looks like rows of {len(rows[0])} columns, not like lists of tokens. Select the "
            "column of texts, as in [row[0] for row in rows]."
        )
    return items


def _is_row(item: Any) -> bool:
    return isinstance(item, Sequence) and not isinstance(item, str | bytes)


def _is_running_text(value: Any) -> bool:
    return isinstance(value, str) and (
        value.count(" ") >= _TEXT_SPACES or len(value) > _TEXT_LENGTH
    )


def _as_document(item: Any, position: int) -> Document:
    if isinstance(item, str | list | tuple):
        return item
    if isinstance(item, bytes):
        return item.decode()
    if isinstance(item, np.ndarray):
        return item.tolist()
    pandas = sys.modules.get("pandas")
    if item is None or (pandas and item is pandas.NA) or item != item:
        return ""
    raise TypeError(
        f"Document {position} is {item!r:.50}, of type {type(item).__name__}. A document must be "
        "a string, a list of tokens or a missing value."
    )
