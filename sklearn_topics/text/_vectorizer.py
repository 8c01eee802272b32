"""Counts of words, with defaults made for topic models."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, count
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._core._containers import keeps_row_labels
from .._core._dask import is_dask
from .._core._mixins import FixedOutputMixin, TextInputMixin, restored_on_failure
from .._core._saving import VersionedStateMixin
from .._core._validation import is_auto
from .._core._warnings import warn
from . import _entries, _languages, _partitions, _phrases, _segmentation, _vocabulary, _word_forms
from ._documents import Document, as_documents
from ._parameters import check_parameters, warn_of_ambiguous_limits
from ._reader import Reader, has_texts
from ._sparse import count_matrix
from ._stop_words import function_words, listed_languages
from ._tokens import Tokens
from ._weighting import WEIGHTINGS, WordWeigher


class TopicVectorizer(
    VersionedStateMixin,
    FixedOutputMixin,
    TextInputMixin,
    TransformerMixin,
    BaseEstimator,
    auto_wrap_output_keys=None,
):  # type: ignore[call-arg]
    """Count the words that can carry a topic.

    Stop words, rare words, boilerplate, single letters, numbers, links, markup and encoded files
    are dropped. Terms such as C++, .NET, U.S. and MP3 are kept, and so is every script and accent.

    A document is a string, a list of tokens, or a missing value, which counts as empty.

    Parameters
    ----------
    language : str or list of str, default="auto"
        ISO 639-1 codes, which choose the stop words and the word boundaries. The first also chooses
        the stems and lemmas. ``"auto"`` identifies the languages in a sample of the texts.
    stop_words : "auto", "english", list of str or None, default="auto"
        Words and phrases to drop, in any case or form. ``"auto"`` is each language's list.
    min_df : "auto", int or float, default="auto"
        Drop words that are in fewer than this number, or share, of the documents. ``"auto"`` grows
        slowly with the corpus, from 2 for 20 documents to 5 for 10,000.
    max_df : "auto", int or float, default="auto"
        Drop words that are in more than this number, or share, of the documents. ``"auto"`` keeps
        common words, except those of a passage that most documents repeat, such as a footer.
    max_features : int, default=None
        Keep only this many of the commonest words.
    vocabulary : list of str or mapping from str to column, default=None
        Count exactly these words, whatever their frequencies. They are read as the texts are.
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
        The main language, given or found.
    languages_ : list of str
        Every language, the main one first.
    dropped_words_ : dict of str to dict
        The 50 commonest words that ``fit`` dropped for each reason, commonest first. Each has its
        ``"count"``, its number of ``"documents"`` and the ``"reason"``: ``"stop_words"``,
        ``"min_df"``, ``"max_df"``, ``"boilerplate"`` or ``"max_features"``. A saved vectorizer
        leaves out the words of fewer than 5 documents, which may be private.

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
    >>> vectorizer.dropped_words_["than"]
    {'count': 1, 'documents': 1, 'reason': 'stop_words'}
    """

    __module__ = "sklearn_topics.text"

    def __init__(
        self,
        *,
        language: str | Sequence[str] = "auto",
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
            Of a Dask series or bag, a sample of at most about 200,000 is read, and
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
            documents = as_documents(X)
            tokens = replace(self._reader(), known_words=None).read(documents)
            if is_auto(self.language) and is_auto(self.stop_words):
                # Another language's function words must not become columns.
                languages = _languages.find_languages(_languages.sample_excerpts(documents))
                words = set().union(*map(function_words, set(languages) - set(self.languages_)))
                tokens = tokens.without(tokens.is_among(words.difference(self.vocabulary_)))
            self._learn_stems(tokens, [w for term in self.vocabulary_ for w in term.split(" ")])
            tokens, _ = _vocabulary.drop_boilerplate(self._stemmed(tokens), self.max_df)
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
        check_parameters(self)
        return partial(self._analyze, self._reader())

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
        reader = self._reader()
        return reader.added_stop_words.union(*reader.stop_lists)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if "dropped_words_" in state:
            state["dropped_words_"] = _vocabulary.without_rare_words(self.dropped_words_)
        return state

    def _forget(self) -> None:
        self.vocabulary_: dict[str, int] = {}
        self.dropped_words_: _vocabulary.DroppedWords = {}
        self._homographs: list[str] = []
        self._shown_stems: dict[str, str] = {}
        self._phrase_rounds: list[_phrases.Pairs] = []
        self._entry_names: dict[str, str] = {}
        self._weigher: WordWeigher | None = None
        self._is_format_1 = False

    def _fit(self, X: Any) -> Tokens:
        check_parameters(self)
        warn_of_ambiguous_limits(self.min_df, self.max_df)
        documents = _partitions.sample_texts(X) if is_dask(X) else as_documents(X)
        with restored_on_failure(self):
            self._forget()
            self._learn_languages(documents)
            tokens = self._stemmed(self._learn_words(documents))
            if self.vocabulary is None:
                tokens, boilerplate = _vocabulary.drop_boilerplate(tokens, self.max_df)
                self.dropped_words_ |= boilerplate
            tokens = self._terms(tokens)
            if self.phrases:
                min_df, _ = _vocabulary.document_limits(tokens, self.min_df, self.max_df)
                tokens, self._phrase_rounds = _phrases.learn_phrases(tokens, min_df)
            if self.vocabulary is None:
                self.dropped_words_ |= self._add_words(tokens)
            self.dropped_words_ = _vocabulary.by_count(self.dropped_words_)
            if not self.vocabulary_:
                raise ValueError(
                    f"No word is left of {len(documents):,} documents. "
                    + (
                        "Lower min_df or raise max_df."
                        if tokens.totals.any()
                        else "They hold nothing but stop words, single letters, numbers and links."
                    )
                )
            if self._reader().has_dotless_i:
                # From now on the vocabulary settles each capital I, so count as transform will.
                tokens = self._read_terms(documents)
            self._learn_weights(tokens)
        return tokens

    def _learn_languages(self, documents: list[Document]) -> None:
        excerpts, is_given = _languages.sample_excerpts(documents), not is_auto(self.language)
        self.languages_ = self._given_languages if is_given else _languages.find_languages(excerpts)
        self.language_ = self.languages_[0]
        if is_auto(self.stop_words) and self.language_ not in listed_languages():
            warn(
                f"These texts seem to be in the language {self.language_!r}, for which there are "
                "no stop words. Give your own as stop_words."
            )
        self._boundaries = "bigrams"
        is_unspaced = _segmentation.UNSPACED_LANGUAGES.intersection(self.languages_)
        if is_unspaced and self.tokenizer is None:
            texts = excerpts if has_texts(documents) else []
            self._boundaries = _segmentation.choose_boundaries(texts, is_given)

    def _learn_words(self, documents: list[Document]) -> Tokens:
        """Read the documents, and learn what their stop words and the given entries stand for."""
        are_texts = has_texts(documents)
        if self.vocabulary is not None:
            self.vocabulary_ = _entries.check_vocabulary(self.vocabulary)
        reader = replace(self._reader(), known_words=None)
        _entries.check_stop_entries(reader, are_texts)
        words = reader.cut(documents)
        is_used = words.totals > 0
        self._homographs = reader.find_homographs(words)
        reader = replace(reader, homographs=frozenset(self._homographs))
        tokens, is_stop = reader.content_words(words, are_texts)
        self.dropped_words_ = _vocabulary.report(words, is_used & is_stop, "stop_words")
        if self.vocabulary is None:
            self._learn_stems(tokens, [])
        else:
            entries = list(self.vocabulary_)
            named = _entries.read_vocabulary(self._reader(), entries, are_texts)
            self._learn_stems(named, [])
            terms = self._stemmed(named)
            self._entry_names = _entries.match_vocabulary(entries, terms, self.ngram_range)
        return tokens

    def _learn_stems(self, tokens: Tokens, known: list[str]) -> None:
        if self.word_forms == "stem":
            self._shown_stems = {
                **_vocabulary.commonest_forms(tokens, self._stems(tokens.words)),
                **dict(zip(self._stems(known), known, strict=True)),
                **self._shown_stems,
            }

    def _add_words(self, tokens: Tokens) -> _vocabulary.DroppedWords:
        known = self.vocabulary_
        limits = _vocabulary.document_limits(tokens, self.min_df, self.max_df)
        room = None if self.max_features is None else max(self.max_features - len(known), 0)
        words, dropped = _vocabulary.select_words(tokens, limits, room, known)
        self.vocabulary_ = dict(zip(chain(known, words), count()))
        if self._shown_stems:
            # A saved model should not hold the rare words of its training texts.
            terms = chain(self.vocabulary_, self._entry_names)
            parts = {word for term in terms for word in (term, *term.split(" "))}
            self._shown_stems = {s: word for s, word in self._shown_stems.items() if word in parts}
        return dropped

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

    def _read_terms(self, X: Any, reader: Reader | None = None) -> Tokens:
        return self._terms(self._stemmed((reader or self._reader()).read(as_documents(X))))

    def _terms(self, tokens: Tokens) -> Tokens:
        """From words to what is counted: phrases, n-grams and the names of given entries."""
        for pairs in getattr(self, "_phrase_rounds", ()):
            tokens = _phrases.join_pairs(tokens, pairs)
        if self.ngram_range[1] > 1:
            tokens = _phrases.ngrams(tokens, *self.ngram_range)
        if names := getattr(self, "_entry_names", None):
            tokens = tokens.renamed(list(map(names.get, tokens.words, tokens.words, strict=True)))
        return tokens

    def _stemmed(self, tokens: Tokens) -> Tokens:
        if not (shown := getattr(self, "_shown_stems", None)):
            return tokens
        stems = self._stems(tokens.words)
        return tokens.renamed(list(map(shown.get, stems, tokens.words, strict=True)))

    def _count(self, tokens: Tokens) -> sp.csr_matrix | sp.csr_array:
        return count_matrix(tokens, self.vocabulary_, self.binary, self.dtype)

    def _analyze(self, reader: Reader, document: Any) -> list[str]:
        return list(self._read_terms([document], reader).words_by_document()[0])

    def _token_columns(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The analyser's terms for many documents at once, as offsets and a matrix.

        Each word has a row, which holds the columns of the n-grams that start there, or -1.
        """
        shortest, longest = self.ngram_range
        return self._read_terms(X).column_matrix(self.vocabulary_, longest - shortest + 1)

    def _stems(self, words: list[str]) -> list[str]:
        return _word_forms.stems(words, self.language_)

    @property
    def _given_languages(self) -> list[str]:
        if isinstance(self.language, str):
            return ["en" if is_auto(self.language) else self.language]
        return list(dict.fromkeys(self.language))

    def _reader(self) -> Reader:
        """It serves before ``fit`` too."""
        languages = getattr(self, "languages_", self._given_languages)
        is_unspaced = _segmentation.UNSPACED_LANGUAGES.intersection(languages)
        is_format_1 = getattr(self, "_is_format_1", False)
        reader = Reader(
            languages=languages,
            homographs=frozenset(getattr(self, "_homographs", ())),
            boundaries=getattr(self, "_boundaries", "dictionary" if is_unspaced else "bigrams"),
            lowercase=self.lowercase,
            strip_accents=self.strip_accents,
            tokenizer=self.tokenizer,
            word_forms=self.word_forms,
            known_words=getattr(self, "vocabulary_", None),
            is_format_1=is_format_1,
        )
        asked_for = () if self.vocabulary is None else getattr(self, "vocabulary_", self.vocabulary)
        return reader.with_stop_words(self.stop_words, asked_for)

    def _migrate(self, version: int) -> None:
        super()._migrate(version)
        if version < 2 and hasattr(self, "vocabulary_"):
            self.languages_, self.dropped_words_ = [self.language_], {}
            self._boundaries = "dictionary" if self.language_ == "zh" else "bigrams"
            self._homographs, self._entry_names, self._is_format_1 = [], {}, True
