"""Counts of words, with defaults made for topic models."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import chain, count
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._core._containers import keeps_row_labels
from .._core._dask import is_dask
from .._core._mixins import TextInputMixin, restored_on_failure
from .._core._saving import VersionedStateMixin
from .._core._validation import check_integer, check_option, is_auto
from .._kernels import counting
from . import _partitions, _phrases, _stop_words, _vocabulary, _word_forms
from ._documents import as_documents
from ._reader import ACCENT_STRIPPERS, Reader, guess_language
from ._sparse import csr_type
from ._tokens import GAP, Tokens
from ._weighting import WEIGHTINGS, WordWeigher

MAX_NGRAM = 10


class TopicVectorizer(
    VersionedStateMixin, TextInputMixin, TransformerMixin, BaseEstimator, auto_wrap_output_keys=None
):  # type: ignore[call-arg]
    """Count the words that can carry a topic.

    Stop words, rare and ubiquitous words, single letters, numbers, links, markup and encoded files
    are dropped. Terms such as C++, C#, .NET and MP3 are kept, and so is every script and accent.

    A document is a string, a list of tokens, or a missing value, which counts as empty.

    Parameters
    ----------
    language : str, default="auto"
        ISO 639-1 code, which chooses the stop words, stems and lemmas, and for ``"zh"`` the
        segmentation into words. ``"auto"`` picks the language whose stop words fit the texts best.
        Any but English needs the extra ``text``.
    stop_words : "auto", "english", list of str or None, default="auto"
        Words to drop, in either case. ``"auto"`` is the language's list.
    min_df : "auto", int or float, default="auto"
        Drop words that are in fewer than this number, or share, of the documents. ``"auto"`` grows
        slowly with the corpus, from 2 for 20 documents to 5 for 10,000.
    max_df : "auto", int or float, default="auto"
        Drop words that are in more than this number, or share, of the documents. ``"auto"`` sets
        no such limit, since the commonest words are often the subject.
    max_features : int, default=None
        Keep only this many of the commonest words.
    vocabulary : list of str or mapping from str to column, default=None
        Count exactly these words, whatever their frequencies.
    word_forms : {"stem", "lemma"}, default=None
        Count the forms of a word as one. A stem is shown as its commonest form in the training
        texts, and a lemma as in a dictionary. Needs the extra ``text``.
    phrases : bool, default=False
        Count words that keep occurring together, such as "new york city", as one term.
    ngram_range : (int, int), default=(1, 1)
        Count every run of this many adjacent words, up to 10. Runs stop at punctuation and at
        dropped words.
    tokenizer : callable, default=None
        Cuts a text into tokens, in place of the rules above. As with token lists, only case,
        Unicode spelling, stop words, word forms and frequencies then apply.
    lowercase : bool, default=True
        Whether to ignore case.
    strip_accents : {"ascii", "unicode"}, default=None
        Remove accents, as :class:`~sklearn.feature_extraction.text.CountVectorizer` does.
    binary : bool, default=False
        Count a word at most once per document.
    weighting : "auto", "equal_variance", "log_entropy" or None, default="auto"
        Applies :class:`EqualVarianceTransformer` or :class:`LogEntropyTransformer` to the counts.
        ``"auto"`` leaves them as they are, except in a :class:`~sklearn_topics.TopicModel` around
        LSI or NMF, where it is ``"equal_variance"``.
    dtype : dtype, default=np.int64
        Type of the counts.

    Attributes
    ----------
    vocabulary_ : dict of str to int
        Each word's column.
    language_ : str
        The language given or found.

    Examples
    --------
    >>> from sklearn_topics.text import TopicVectorizer
    >>> texts = ["Is <b>C++</b> faster than C#?", None, "See https://example.org for 3 cafés"]
    >>> vectorizer = TopicVectorizer()
    >>> vectorizer.fit_transform(texts).toarray()
    array([[1, 1, 0, 1],
           [0, 0, 0, 0],
           [0, 0, 1, 0]])
    >>> vectorizer.get_feature_names_out().tolist()
    ['c#', 'c++', 'cafés', 'faster']
    """

    __module__ = "sklearn_topics.text"

    def __init__(
        self,
        *,
        language: str = "auto",
        stop_words: str | Collection[str] | None = "auto",
        min_df: float | str = "auto",
        max_df: float | str = "auto",
        max_features: int | None = None,
        vocabulary: Iterable[str] | Mapping[str, int] | None = None,
        word_forms: str | None = None,
        phrases: bool = False,
        ngram_range: tuple[int, int] = (1, 1),
        tokenizer: Callable[[str], Iterable[str]] | None = None,
        lowercase: bool = True,
        strip_accents: str | None = None,
        binary: bool = False,
        weighting: str | None = "auto",
        dtype: Any = np.int64,
    ) -> None:
        self.language = language
        self.stop_words = stop_words
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.vocabulary = vocabulary
        self.word_forms = word_forms
        self.phrases = phrases
        self.ngram_range = ngram_range
        self.tokenizer = tokenizer
        self.lowercase = lowercase
        self.strip_accents = strip_accents
        self.binary = binary
        self.weighting = weighting
        self.dtype = dtype

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the vocabulary.

        Parameters
        ----------
        X : iterable of documents
            Of a Dask series or bag, at most about 200,000 evenly spaced ones are read, and
            ``min_df`` and ``max_df`` count within those. ``transform`` then gives a Dask array.
        y : ignored

        Returns
        -------
        self
        """
        self._fit(X)
        return self

    @keeps_row_labels
    def fit_transform(self, X: Any, y: Any = None) -> sp.csr_matrix | sp.csr_array:
        """Learn the vocabulary and count it, reading the documents once.

        Parameters
        ----------
        X : iterable of documents
        y : ignored

        Returns
        -------
        CSR matrix of shape (n_documents, n_words)
        """
        if is_dask(X):
            return self.fit(X).transform(X)
        tokens = self._fit(X)
        return self._weigh(self._count(tokens))

    @keeps_row_labels
    def transform(self, X: Any) -> sp.csr_matrix | sp.csr_array:
        """Count the vocabulary's words.

        Parameters
        ----------
        X : iterable of documents

        Returns
        -------
        CSR matrix of shape (n_documents, n_words)
        """
        check_is_fitted(self)
        if is_dask(X):
            return _partitions.vectorize(self, X)
        return self._weigh(self._count_texts(X))

    def grow_vocabulary(self, X: Any) -> Self:
        """Add the new words of these documents as further columns.

        Existing columns keep their places and meanings, so no new phrase is formed. ``min_df``
        and ``max_df`` apply within ``X``, and ``max_features`` to the whole vocabulary.

        Parameters
        ----------
        X : iterable of documents

        Returns
        -------
        self
        """
        check_is_fitted(self)
        with restored_on_failure(self):
            tokens = self._reader().read(as_documents(X))
            self._learn_stems(tokens)
            tokens = self._terms(tokens)
            self._add_words(tokens)
            self._learn_weights(tokens)
        return self

    def build_analyzer(self) -> Callable[[Any], list[str]]:
        """The function from a document to its terms, in order, in the vocabulary or not.

        Before ``fit`` it knows no stems or phrases, and takes ``language="auto"`` for English.

        Returns
        -------
        callable
        """
        self._check_parameters()
        return self._analyze

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The word of each column.

        Parameters
        ----------
        input_features : ignored

        Returns
        -------
        ndarray of str objects
        """
        check_is_fitted(self)
        return np.array(list(self.vocabulary_), dtype=object)

    def get_stop_words(self) -> frozenset[str]:
        """The stop words in force, to read or to extend.

        Returns
        -------
        frozenset of str
        """
        if self.stop_words is None:
            return frozenset()
        if not isinstance(self.stop_words, str):
            return frozenset(self.stop_words)
        if self.stop_words == "english":
            return _stop_words.function_words("en")
        if self._language not in _stop_words.LANGUAGES:
            raise ValueError(
                f"There are no stop words for language={self._language!r}. Give your own as "
                f"stop_words, or one of these codes: {', '.join(sorted(_stop_words.LANGUAGES))}."
            )
        if getattr(self, "_is_format_1", False):
            words = _stop_words.uncorrected_words(self._language)
        else:
            words = _stop_words.function_words(self._language)
        if self.vocabulary is None:
            return words
        # Words that were asked for by name are counted.
        asked_for = getattr(self, "vocabulary_", self.vocabulary)
        return frozenset(word for word in words if word not in asked_for)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Do nothing: counts stay sparse, and a pipeline's later steps can still be set.

        The counts carry the texts' pandas index to this library's later steps. Other libraries'
        steps number their rows afresh, unless a :class:`~sklearn_topics.TopicModel` holds them.

        Parameters
        ----------
        transform : ignored

        Returns
        -------
        self
        """
        return self

    def _fit(self, X: Any) -> Tokens:
        self._check_parameters()
        documents = _partitions.sample_texts(X) if is_dask(X) else as_documents(X)
        with restored_on_failure(self):
            self.language_ = guess_language(documents) if is_auto(self.language) else self.language
            self._is_format_1 = False
            self.vocabulary_: dict[str, int] = {}
            self._shown_stems: dict[str, str] = {}
            self._phrase_rounds: list[_phrases.Pairs] = []
            self._weigher: WordWeigher | None = None
            if self.vocabulary is not None:
                self.vocabulary_ = _vocabulary.check_vocabulary(self.vocabulary)
            tokens = self._reader().read(documents)
            self._learn_stems(tokens)
            tokens = self._terms(tokens)
            if self.phrases:
                min_df, _ = _vocabulary.document_limits(tokens, self.min_df, self.max_df)
                tokens, self._phrase_rounds = _phrases.learn_phrases(tokens, min_df)
            if self.vocabulary is None:
                self._add_words(tokens)
            if not self.vocabulary_:
                raise ValueError(
                    f"No word is left of {len(documents):,} documents. "
                    + (
                        "Lower min_df or raise max_df."
                        if tokens.totals.any()
                        else "They hold nothing but stop words, single letters, numbers and links."
                    )
                )
            self._learn_weights(tokens)
        return tokens

    def _learn_stems(self, tokens: Tokens) -> None:
        if self.word_forms == "stem":
            known = [word for term in self.vocabulary_ for word in term.split(" ")]
            self._shown_stems = {
                **_vocabulary.commonest_forms(tokens, self._stems(tokens.words)),
                **dict(zip(self._stems(known), known, strict=True)),
                **self._shown_stems,
            }

    def _add_words(self, tokens: Tokens) -> None:
        known = self.vocabulary_
        limits = _vocabulary.document_limits(tokens, self.min_df, self.max_df)
        room = None if self.max_features is None else max(self.max_features - len(known), 0)
        words = _vocabulary.select_words(tokens, limits, room, known)
        self.vocabulary_ = dict(zip(chain(known, words), count()))
        if self._shown_stems:
            # A saved model should not hold the rare words of its training texts.
            parts = {word for term in self.vocabulary_ for word in (term, *term.split(" "))}
            self._shown_stems = {s: word for s, word in self._shown_stems.items() if word in parts}

    def _learn_weights(self, tokens: Tokens) -> None:
        if self.weighting in WEIGHTINGS and tokens.n_documents:
            earlier = self._weigher
            self._weigher = WEIGHTINGS[self.weighting]().fit(self._count(tokens))
            if earlier is not None:
                self._weigher.weights_[: len(earlier.weights_)] = earlier.weights_

    def _weigh(self, counts: sp.csr_matrix | sp.csr_array) -> sp.csr_matrix | sp.csr_array:
        return counts if self._weigher is None else self._weigher.transform(counts)

    def _count_texts(self, X: Any) -> sp.csr_matrix | sp.csr_array:
        return self._count(self._read_terms(X))

    def _read_terms(self, X: Any) -> Tokens:
        return self._terms(self._reader().read(as_documents(X)))

    def _terms(self, tokens: Tokens) -> Tokens:
        """From words to what is counted: stems, phrases and n-grams."""
        if shown := getattr(self, "_shown_stems", None):
            tokens = tokens.renamed(
                list(map(shown.get, self._stems(tokens.words), tokens.words, strict=True))
            )
        for pairs in getattr(self, "_phrase_rounds", ()):
            tokens = _phrases.join_pairs(tokens, pairs)
        return _phrases.ngrams(tokens, *self.ngram_range) if self.ngram_range[1] > 1 else tokens

    def _count(self, tokens: Tokens) -> sp.csr_matrix | sp.csr_array:
        n_words = len(self.vocabulary_)
        counts, words, indptr = counting.count(
            tokens.offsets, tokens.columns(self.vocabulary_), n_words
        )
        if self.binary:
            counts.fill(1)
        dtype = np.dtype(self.dtype)
        is_narrow = dtype.kind in "iu" and dtype.itemsize < counts.itemsize
        if is_narrow and counts.max(initial=0) > np.iinfo(dtype).max:
            raise ValueError(f"A count of {counts.max():,} does not fit dtype={self.dtype}.")
        if len(words) < 2**31:
            indptr = indptr.astype(np.int32)
        arrays = counts.astype(dtype), words, indptr
        matrix = csr_type()(arrays, (tokens.n_documents, n_words))
        matrix.has_canonical_format = True
        return matrix

    def _analyze(self, document: Any) -> list[str]:
        tokens = self._read_terms([document])
        return [tokens.words[i] for i in tokens.ids.tolist() if i != GAP]

    def _token_table(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The analyser's terms for many documents at once, as offsets and a table.

        Each word has a row, which holds the columns of the n-grams that start there, or -1.
        """
        shortest, longest = self.ngram_range
        return self._read_terms(X).table(self.vocabulary_, longest - shortest + 1)

    def _stems(self, words: list[str]) -> list[str]:
        return _word_forms.stems(words, self._language)

    @property
    def _language(self) -> str:
        return getattr(self, "language_", "en" if is_auto(self.language) else self.language)

    def _reader(self) -> Reader:
        return Reader(
            self._language,
            self.get_stop_words(),
            self.lowercase,
            self.strip_accents,
            self.tokenizer,
            lemmatize=self.word_forms == "lemma",
        )

    def _migrate(self, version: int) -> None:
        super()._migrate(version)
        if version < 2 and hasattr(self, "vocabulary_"):
            self._is_format_1 = True

    def _check_parameters(self) -> None:
        if not (isinstance(self.language, str) and re.fullmatch("auto|[a-z]{2}", self.language)):
            raise ValueError(
                f"language must be 'auto' or an ISO 639-1 code such as 'de', got {self.language!r}."
            )
        _check_stop_words(self.stop_words)
        if self.word_forms is not None:
            check_option(self.word_forms, "word_forms", ("stem", "lemma"))
        if self.weighting is not None:
            check_option(self.weighting, "weighting", ("auto", *WEIGHTINGS))
        if self.strip_accents is not None:
            check_option(self.strip_accents, "strip_accents", ACCENT_STRIPPERS)
        if self.max_features is not None:
            check_integer(self.max_features, "max_features", 1)
        if self.tokenizer is not None and not callable(self.tokenizer):
            raise TypeError(f"tokenizer must be a function or None, got {self.tokenizer!r}.")
        if np.shape(self.ngram_range) != (2,):
            raise ValueError(f"ngram_range must be a pair such as (1, 2), got {self.ngram_range}.")
        shortest = check_integer(self.ngram_range[0], "ngram_range[0]", 1, MAX_NGRAM)
        longest = check_integer(self.ngram_range[1], "ngram_range[1]", shortest, MAX_NGRAM)
        if self.phrases and (longest > 1 or self.vocabulary is not None):
            raise ValueError(
                "phrases=True finds its own terms: leave out ngram_range and vocabulary."
            )


def _check_stop_words(stop_words: Any) -> None:
    if isinstance(stop_words, Collection) and not isinstance(stop_words, str):
        is_valid = all(isinstance(word, str) for word in stop_words)
    else:
        is_valid = stop_words in (None, "auto", "english")
    if not is_valid:
        raise ValueError(
            "stop_words must be 'auto', 'english', None or a list of words, got "
            f"{stop_words!r:.50}. Choose another language's list as in language='de'."
        )
