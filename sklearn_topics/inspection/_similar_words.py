"""Search for similar words."""

from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from .._core._validation import check_integer, did_you_mean
from .._core.linalg._dense import unit_rows
from .._core.linalg._ranking import largest
from .._fitted._measures import as_distributions
from .._fitted._unwrap import FittedTopics, unwrap

if TYPE_CHECKING:
    import pandas as pd

# Encoding a vocabulary takes seconds. Each fit makes a new vectorizer, and the entry goes with it.
_embedded_vocabularies: WeakKeyDictionary[Any, np.ndarray] = WeakKeyDictionary()


def similar_words(
    model: Any,
    word: str,
    top_n: int = 10,
    *,
    modality: str | None = None,
    feature_names: Any = None,
) -> "pd.DataFrame":
    """List the words that the model uses most like a given one.

    Embedding models compare the words' embeddings, and LSI their coordinates. Other models compare
    how the words are spread over topics, and discount rare words, whose spread is mostly chance.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one.
    word : str
        A word of the vocabulary, or a form of one that the model's analyser recognises.
    top_n : int, default=10
        How many words to list.
    modality : str, optional
        The modality to list, as in :func:`top_words`. ``word`` may be of another, given in full
        as ``modality__word``.
    feature_names : array-like of str, optional
        The words, if the model does not know them.

    Returns
    -------
    DataFrame
        Columns ``word`` and ``similarity``, at most 1, best first.

    Examples
    --------
    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_topics import NMF
    >>> model = make_pipeline(CountVectorizer(), NMF(2)).fit(["cat cat cat dog", "tea tea milk"])
    >>> similar_words(model, "Tea", top_n=1)["word"].tolist()
    ['milk']
    """
    import pandas as pd

    top_n = check_integer(top_n, "top_n", 1)
    topics = unwrap(model, feature_names)
    words = topics.plain_words
    candidates = np.arange(len(words))[topics.modality_columns(modality)]
    column = _column_of(word, topics, candidates)
    vectors = _word_vectors(topics)
    if not vectors[column].any():
        raise ValueError(f"The word {word!r} has no weight in any topic.")
    candidates = candidates[candidates != column]
    similarities = (vectors @ unit_rows(vectors[[column]])[0])[candidates]
    best = largest(similarities, top_n, above=0)
    return pd.DataFrame(
        {"word": words[candidates[best]], "similarity": np.minimum(similarities[best], 1)}
    )


def _word_vectors(topics: FittedTopics) -> np.ndarray:
    """One row per word, of length 1 or, where the word is too rare to trust, less."""
    if topics.has_embeddings and topics.estimator.encoder_ is not None:
        vectorizer = topics.estimator.vectorizer_
        if vectorizer not in _embedded_vocabularies:
            _embedded_vocabularies[vectorizer] = topics.estimator.embed_words(topics.plain_words)
        return _embedded_vocabularies[vectorizer]
    if topics.is_signed:
        return unit_rows(topics.components.T * np.sqrt(topics.topic_shares))
    joint = as_distributions(topics.components, "K").T
    frequencies = joint @ topics.topic_shares
    joint *= topics.topic_shares
    joint /= (frequencies + frequencies.mean())[:, np.newaxis]
    return np.sqrt(joint, out=joint)


def _column_of(word: str, topics: FittedTopics, candidates: np.ndarray) -> int:
    if not isinstance(word, str):
        raise TypeError(f"word must be a string, got {word!r}.")
    # Most words are given as they stand, and indexing a large vocabulary takes long.
    if len(found := np.flatnonzero(topics.words == word)):
        return int(found[-1])
    columns = dict(zip(topics.plain_words[candidates], candidates, strict=True))
    if topics.modalities.names != [None]:
        columns |= {name: column for column, name in enumerate(topics.words)}
    tokens = [] if topics.analyzer is None or word in columns else list(topics.analyzer(word))
    for form in word, word.lower(), " ".join(tokens):
        if form in columns:
            return columns[form]
    hint = did_you_mean(word, columns)
    raise ValueError(f"Unknown word {word!r}: it is not in the model's vocabulary.{hint}")
