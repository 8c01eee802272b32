"""The forms in which users bring their texts, and the markup in them."""

import html
import re
import sys
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import scipy.sparse as sp

from .._core._containers import as_frame, as_list

type Document = str | list[str] | tuple[str, ...]

# No part can run past the next "<" of its own kind, so the search takes linear time.
_MARKUP = re.compile(
    r"""<(?: (script|style)\b (?:[^<]|<(?!/?(?:script|style)))*+ </\1>
           | !-- (?:[^<-]|<(?!!--)|-(?!->))*+ -->
           | [!?][a-z][^<>]*+>
           | /?[a-z][\w:-]*+ (?:\s[^<>=]*+=[^<>]*+ | \s*+/?) >
         )""",
    re.IGNORECASE | re.VERBOSE,
)
_ENTITY = re.compile(r"&(?:amp;)?(#?\w{1,10};)")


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
    items = as_list(X)
    if set(map(type, items)) <= {str, list, tuple}:
        return items
    return [_as_document(item, position) for position, item in enumerate(items)]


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


def strip_markup(text: str) -> str:
    """Remove HTML and XML tags, scripts, styles and comments, and decode entities."""
    if "<" in text:
        text = _MARKUP.sub(" ", text)
    if "&" in text:
        parts = _ENTITY.split(text)
        parts[1::2] = map(_decoded, parts[1::2])
        text = "".join(parts)
    return text


@lru_cache(maxsize=1024)
def _decoded(entity: str) -> str:
    return html.unescape(f"&{entity}")
