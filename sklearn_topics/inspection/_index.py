"""Search for similar documents."""

import reprlib
from copy import copy
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp

from .._core._blocks import even_slices
from .._core._corpus import Corpus
from .._core._saving import VersionedStateMixin
from .._core._validation import check_integer, check_number, is_auto
from .._core._warnings import warn
from .._core.linalg._dense import unit_rows
from .._core.linalg._ranking import largest
from .._fitted._documents import Documents
from .._fitted._unwrap import FittedTopics, unwrap

if TYPE_CHECKING:
    import pandas as pd

# More queries at once would share a reading of the index better, but hold more similarities.
_QUERIES_PER_BLOCK = 64


class DocumentIndex(VersionedStateMixin):
    """Finds the documents most like a new text, or like one of their own.

    Search is exact. It compares embeddings where the model has them, and otherwise topic weights,
    so a document can match a query with which it shares no word.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    X : iterable of str, data frame or matrix
        The documents to search, as the model takes them. The index keeps their texts.
    word_weight : float or "auto", default="auto"
        The part of the similarity, from 0 to 1, that comes from shared words (the cosine of
        TF-IDF). ``"auto"`` is 0 for LSI and embedding models, and 0.5 for the others, to which
        all documents of one topic look alike.

    Attributes
    ----------
    empty_documents_ : pandas.Index
        The documents with no word that the model knows. No query finds them.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_topics import NMF
    >>> texts = ["cat cat cat dog", "tea tea milk", "cat cat tea"]
    >>> index = DocumentIndex(make_pipeline(CountVectorizer(), NMF(2)).fit(texts), texts)
    >>> index.query("milk", top_n=1)["text"].tolist()
    ['tea tea milk']
    >>> index.query(document=0, top_n=1)["text"].tolist()
    ['cat cat tea']
    """

    __module__ = "sklearn_topics.inspection"

    def __init__(self, model: Any, X: Any, *, word_weight: float | str = "auto") -> None:
        topics = unwrap(model)
        if is_auto(word_weight):
            word_weight = 0 if topics.has_embeddings or topics.is_signed else 0.5
        self._word_weight = check_number(word_weight, "word_weight", 0, 1)
        # Copies, so that refitting the model cannot put queries and documents in different spaces.
        self._estimator, self._steps = copy(topics.estimator), tuple(map(copy, topics.steps))
        documents = Documents(topics, X)
        self._labels = documents.index
        self._texts = documents.texts
        self._vectors = np.asfortranarray(_vectors(documents))  # the quicker order for one query
        self._empty_rows = np.flatnonzero(~self._vectors.any(axis=1))
        self.empty_documents_ = self._labels[self._empty_rows]
        if self._word_weight:
            corpus = documents.corpus
            ratios = (1 + corpus.n_documents) / (1 + corpus.document_frequencies)
            self._idf = 1 + np.log(ratios, dtype=np.float32)
            self._by_document = self._tfidf(corpus).copy()  # Its indices were the caller's.
            # By word too, so that a query reads only its own words' entries.
            self._by_word = self._by_document.T.tocsr()

    def _migrate(self, version: int) -> None:
        super()._migrate(version)
        state = vars(self)
        self._estimator, self._steps = state.pop("_topics")
        self._vectors = np.asfortranarray(state.pop("_table").T)
        state.update({f"_{name}": array for name, array in (state.pop("_words") or {}).items()})

    def __len__(self) -> int:
        return len(self._labels)

    def __repr__(self) -> str:
        return f"<DocumentIndex of {len(self):,} documents, {len(self._empty_rows):,} empty>"

    def query(self, X: Any = None, top_n: int = 10, *, document: Any = None) -> "pd.DataFrame":
        """List the most similar documents.

        Parameters
        ----------
        X : str, iterable of str, data frame or matrix, optional
            One text, or several queries in the form that the model takes.
        top_n : int, default=10
            Documents per query.
        document : label or list of labels, optional
            Instead of ``X``, documents of the index: labels if it was built from a Series or data
            frame, otherwise positions. A document is left out of its own results.

        Returns
        -------
        DataFrame
            Columns ``query``, ``rank`` (from 1), ``document``, ``similarity`` (at most 1) and, if
            there is any, ``text``.
        """
        import pandas as pd

        top_n = check_integer(top_n, "top_n", 1)
        if (X is None) == (document is None) or isinstance(X, Integral):
            raise ValueError("Give either a new query as X, or an indexed one as document=.")
        if X is None:
            own_rows = self._rows_of(document)
            labels, vectors = self._labels[own_rows], self._vectors[own_rows]
            words = self._by_document[own_rows] if self._word_weight else None
            _report_empty(vectors, labels)
        else:
            own_rows = None
            is_one_row = isinstance(X, np.ndarray) and X.ndim == 1 and X.dtype.kind in "iuf"
            topics = FittedTopics(self._estimator, self._steps)
            queries = Documents(topics, X[np.newaxis] if is_one_row else X)
            labels, vectors = queries.index, _vectors(queries)
            words = self._tfidf(queries.corpus) if self._word_weight else None
            _report_empty(vectors, labels if queries.texts is None else queries.texts)

        found, similarities = self._nearest(vectors, words, top_n, own_rows)
        rows = np.concatenate(found)
        columns = {
            "query": labels.repeat([len(top) for top in found]),
            "rank": np.concatenate([np.arange(1, len(top) + 1) for top in found]),
            "document": self._labels[rows],
            "similarity": np.minimum(np.concatenate(similarities), 1),
        }
        if self._texts is not None:
            columns["text"] = self._texts[rows]
        return pd.DataFrame(columns, copy=False)

    def _nearest(
        self, vectors: np.ndarray, words: Any, top_n: int, own_rows: np.ndarray | None
    ) -> tuple[list[np.ndarray], list[np.ndarray]]:
        found, similarities = [], []
        for block in even_slices(len(vectors), -(-len(vectors) // _QUERIES_PER_BLOCK)):
            cosines = (1 - self._word_weight) * vectors[block] @ self._vectors.T
            if self._word_weight:
                cosines += (self._word_weight * words[block] @ self._by_word).toarray()
            cosines[:, self._empty_rows] = -np.inf
            cosines[~vectors[block].any(axis=1)] = -np.inf
            if own_rows is not None:
                cosines[np.arange(len(cosines)), own_rows[block]] = -np.inf
            for row in cosines:
                found.append(largest(row, top_n))
                similarities.append(row[found[-1]])
        return found, similarities

    def _tfidf(self, corpus: Corpus) -> sp.csr_array:
        weights = np.log1p(np.abs(corpus.counts)) * self._idf[corpus.words]
        lengths = np.sqrt(corpus.with_counts(np.square(weights)).document_totals, dtype=np.float32)
        weights /= np.maximum(lengths, 1e-30).repeat(np.diff(corpus.indptr))
        return corpus.with_counts(weights).to_csr()

    def _rows_of(self, labels: Any) -> np.ndarray:
        rows = []
        # A tuple is one label of a MultiIndex.
        for label in labels if np.ndim(labels) and not isinstance(labels, tuple) else [labels]:
            if label not in self._labels:
                raise ValueError(f"Unknown document {label!r}: it is not in this index.")
            rows.append(self._labels.get_loc(label))
            if not isinstance(rows[-1], Integral):
                raise ValueError(f"Several documents have the label {label!r}. Reset X's index.")
        if not rows:
            raise ValueError("document is an empty list; give at least one.")
        return np.array(rows, np.intp)


def _vectors(documents: Documents) -> np.ndarray:
    """Unit rows whose products are similarities; zeros for an empty document."""
    if documents.topics.has_embeddings:
        vectors = documents.embeddings
    elif documents.topics.is_probabilistic:
        vectors = np.sqrt(documents.weights)
    else:
        # NMF may trade a topic's scale for its weights'.
        vectors = documents.weights * documents.topics.topic_lengths
    vectors = unit_rows(vectors).astype(np.float32, copy=False)
    vectors[documents.is_empty] = 0
    return vectors


def _report_empty(vectors: np.ndarray, queries: Any) -> None:
    """One empty query does not spoil a batch, but it is not passed over in silence."""
    is_empty = ~vectors.any(axis=1)
    if not is_empty.any():
        return
    empty = queries[is_empty].tolist()
    message = f"The model knows no word of the query {reprlib.repr(empty)[1:-1]}."
    if len(empty) == len(vectors):
        raise ValueError(message)
    warn(f"{message} Such queries have no rows.")
