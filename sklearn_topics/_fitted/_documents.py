"""Documents as a model sees them."""

from collections.abc import Sized
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer

from .._core._containers import as_column, as_frame, as_list, row_labels
from .._core._copies import copy_groups
from .._core._corpus import Corpus
from .._core._validation import check_structure
from ..text._tokens import GAP
from ._measures import as_distributions
from ._unmixing import Unmixing
from ._unwrap import FittedTopics

if TYPE_CHECKING:
    import pandas as pd


class Documents:
    """What tables and plots need to know about ``X``, each part computed once and on use."""

    def __init__(self, topics: FittedTopics, X: Any, random_state: Any = 0) -> None:
        self.topics, self.random_state = topics, random_state
        if isinstance(X, str) and isinstance(next(iter(topics.steps), None), ColumnTransformer):
            raise TypeError(
                "This model takes a data frame, not a text. Pass a frame of one row, with the "
                "columns that it was fitted on."
            )
        X = [X] if isinstance(X, str) else topics.as_input(X)
        if not sp.issparse(X) and isinstance(X, Sized) and not len(X):
            raise ValueError("X holds no documents.")
        self.X = X

    def __len__(self) -> int:
        return len(self.is_empty)

    @cached_property
    def _estimator_input(self) -> Any:
        return self.topics.estimator_input(self.X)

    @cached_property
    def covariates(self) -> dict[str, Any]:
        return self.topics.covariates(self.X)

    @cached_property
    def corpus(self) -> Corpus:
        if self.topics.has_embeddings:
            return Corpus.from_matrix(self.topics.vectorize(self.X))
        return self.topics.read_matrix(self._estimator_input)

    @cached_property
    def counts(self) -> sp.csr_array:
        return self.corpus.to_csr()

    @cached_property
    def tokens(self) -> Corpus:
        """The same before any weighting, if the model's vectorizer can tell."""
        vectorizer, matrix = self.topics.vectorizer, self._estimator_input
        is_weighted = getattr(matrix, "dtype", np.dtype(int)).kind == "f"
        if not is_weighted or len(getattr(vectorizer, "vocabulary_", ())) != self.corpus.n_words:
            return self.corpus
        texts = self.topics.texts(self.X)
        if isinstance(vectorizer, CountVectorizer):
            # A TfidfVectorizer is one too.
            return Corpus.from_matrix(CountVectorizer.transform(vectorizer, texts))
        if hasattr(vectorizer, "_count_texts"):
            return Corpus.from_matrix(vectorizer._count_texts(texts))
        return self.corpus

    @cached_property
    def n_unknown_tokens(self) -> np.ndarray:
        """The tokens that the analyser finds outside the vocabulary; 0 if there is no analyser."""
        vectorizer = self.topics.vectorizer
        if not hasattr(vectorizer, "vocabulary_"):
            return np.zeros(self.corpus.n_documents, int)
        texts, known = self.topics.texts(self.X), vectorizer.vocabulary_
        if hasattr(vectorizer, "_read_terms"):
            terms = vectorizer._read_terms(texts)
            unknown = np.flatnonzero((terms.ids != GAP) & (terms.columns(known) == GAP))
            return np.diff(np.searchsorted(unknown, terms.offsets))
        analyzed = map(vectorizer.build_analyzer(), texts)
        return np.array([sum(token not in known for token in tokens) for tokens in analyzed])

    @cached_property
    def weights(self) -> np.ndarray:
        """The model's ``transform``."""
        if not self.topics.has_embeddings:
            check_structure(self._estimator_input)
        return np.asarray(self.topics.estimator.transform(self._estimator_input, **self.covariates))

    @cached_property
    def mixtures(self) -> np.ndarray:
        """Weights as shares of each document; all 0 for an empty one."""
        topics, weights = self.topics, self.weights
        if topics.is_signed:
            # Coordinates share out the squared length.
            weights = np.square(weights, dtype=np.float64)
        elif not (topics.is_probabilistic or topics.has_embeddings):
            # NMF may trade a topic's scale for its weights'; the tokens that it explains stay.
            weights = weights * topics.components.sum(axis=1)
        shares = as_distributions(weights)
        shares[self.is_empty] = 0
        return shares

    @cached_property
    def estimated_shares(self) -> np.ndarray:
        """What prevalence averages: unbiased shares if the model has any, or else ``mixtures``."""
        if not self.topics.is_probabilistic:
            return self.mixtures
        return Unmixing.corrected(self.topics, self.counts, self.shares, self.random_state).shares

    @cached_property
    def embeddings(self) -> np.ndarray:
        return self.topics.estimator.embed_documents(self._estimator_input)

    @cached_property
    def lengths(self) -> np.ndarray:
        """Tokens, or their total weight, among the words that the model uses."""
        magnitudes = self.tokens.with_counts(np.abs(self.tokens.counts)).to_csr()
        return (magnitudes @ self.topics.is_word_used.astype(np.float32)).astype(np.float64)

    @cached_property
    def is_empty(self) -> np.ndarray:
        """Whether the model can tell nothing about each document."""
        if self.topics.has_embeddings and self.texts is not None:
            # An encoder reads words that the vocabulary lacks.
            return np.array([not text.strip() for text in self.texts])
        return self.lengths == 0

    @cached_property
    def shares(self) -> np.ndarray:
        """Each topic's share of these documents' tokens."""
        totals = self.lengths @ self.mixtures
        return totals / (totals.sum() or 1)

    @cached_property
    def main_topics(self) -> np.ndarray:
        """Each document's main topic, or -1 if it has none."""
        return np.where(self.mixtures.any(axis=1), self.topics.main_topics(self.weights), -1)

    @cached_property
    def main_topic_counts(self) -> np.ndarray:
        """In how many documents each topic is the main one."""
        return np.bincount(self.main_topics + 1, minlength=self.topics.n_topics + 1)[1:]

    @cached_property
    def copy_groups(self) -> np.ndarray:
        """A number for each document, which its exact and near copies share."""
        return copy_groups(self.tokens)

    @cached_property
    def index(self) -> pd.Index:
        """The labels of a Series or data frame; otherwise positions."""
        import pandas as pd

        index = row_labels(self.X)
        return pd.RangeIndex(len(self)) if index is None else index.to_flat_index()

    @cached_property
    def texts(self) -> np.ndarray | None:
        """Each document as a string to show, or None if ``X`` is a matrix."""
        X = self.X
        if (frame := as_frame(X)) is not None:
            is_named = self.topics.text_column is not None
            texts = (
                as_texts(self.topics.steps[0].transform(X)) if is_named else longest_texts(frame)
            )
        elif sp.issparse(X) or (as_column(X) is None and getattr(X, "ndim", 1) != 1):
            return None
        else:
            texts = as_texts(X)
        if texts is None or not (any(texts) or self.topics.vectorizer is not None):
            return None
        return np.array(texts, dtype=object)


def longest_texts(frame: Any) -> list[str] | None:
    """The column of a Narwhals frame that holds the most text, or None if all hold numbers."""
    names = [name for name, dtype in frame.schema.items() if not dtype.is_numeric()]
    columns = (as_texts(frame.get_column(name).to_native()) for name in names)
    return max(columns, key=lambda column: sum(map(len, column)), default=None)


def as_texts(documents: Any) -> list[str]:
    return [_without_surrogates(_as_text(document)) for document in as_list(documents)]


def _as_text(document: Any) -> str:
    if isinstance(document, str):
        return document
    if isinstance(document, bytes):
        return document.decode(errors="replace")
    if isinstance(document, list | tuple | np.ndarray) and all(
        isinstance(token, str) for token in document
    ):
        return " ".join(document)
    return ""


def _without_surrogates(text: str) -> str:
    """Replace half an emoji, as truncated tweets have, which Arrow and UTF-8 files cannot hold."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
