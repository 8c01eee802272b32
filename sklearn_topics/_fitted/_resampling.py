"""Parts of a corpus to fit a model on again."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.base import clone
from sklearn.utils import check_array

from .._core._containers import as_frame, column_names, get_column
from .._core._copies import copy_groups
from .._core._corpus import Corpus
from .._core._validation import array_checks, check_structure
from ..text import TopicVectorizer, embed
from ._adapters import family_of
from ._documents import as_texts, longest_texts


def contents(X: Any, text: Any = None) -> Corpus:
    """Each document's words, whichever model is to read it."""
    frame = as_frame(X)
    if text is not None:
        X = get_column(X, text, "text")
    elif frame is not None and (texts := longest_texts(frame)) is not None:
        X = texts
    elif sp.issparse(X) or getattr(X, "ndim", 1) == 2 or _is_list_of_rows(X):
        check_structure(X)
        return Corpus.from_matrix(check_array(X, input_name="X", **array_checks(False)))
    # Stop words stay, since they tell apart short texts that share their few other words.
    vectorizer = TopicVectorizer(stop_words=None, min_df=1, max_df=1.0)
    return Corpus.from_matrix(vectorizer.fit_transform(as_texts(X)))


def _is_list_of_rows(X: Any) -> bool:
    if not isinstance(X, list | tuple) or not X:
        return False
    first = np.asarray(X[0])
    return first.ndim == 1 and first.size > 0 and first.dtype.kind in "biuf"


def indexable_input(estimator: Any, X: Any) -> tuple[Any, Corpus]:
    """An estimator's input without empty documents, in a form to index; and its ``contents``.

    A frame's columns become the unfitted estimator's ``feature_names``, if it has that parameter.
    """
    if family_of(estimator).has_embeddings:
        documents = X if hasattr(X, "embeddings") else embed(X, estimator.encoder, verbose=0)
        documents = documents[documents.embeddings.any(axis=1)]
        return documents, contents(documents)
    check_structure(X)
    if (words := column_names(X)) and getattr(estimator, "feature_names", ()) is None:
        estimator.set_params(feature_names=np.asarray(words, object))
    corpus = Corpus.from_matrix(check_array(X, input_name="X", **array_checks(False)))
    corpus = corpus.take(np.flatnonzero(np.diff(corpus.indptr)))
    return corpus.to_csr(), corpus


def split_keeping_copies(
    corpus: Corpus, n_splits: int, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Shuffled folds' training and test positions, whatever the order of the documents."""
    by_content = np.argsort(corpus.to_csr() @ rng.random(corpus.n_words), kind="stable")
    order = rng.permutation(by_content)
    groups = copy_groups(corpus.take(order))
    if (n_distinct := groups.max(initial=-1) + 1) < n_splits:
        raise ValueError(
            f"{n_splits} folds need at least {n_splits} documents with words that are not copies "
            f"of each other; X has {n_distinct}."
        )
    folds = groups % n_splits
    return ((order[folds != fold], order[folds == fold]) for fold in range(n_splits))


def fit_copy(estimator: Any, X: Any, **parameters: Any) -> Any:
    """Fit a clone quietly, with those of these parameters that it has."""
    own = estimator.get_params(deep=False)
    wanted = {"verbose": 0} | parameters
    return clone(estimator).set_params(**{k: v for k, v in wanted.items() if k in own}).fit(X)
