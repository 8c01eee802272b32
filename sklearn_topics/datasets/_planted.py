"""Documents drawn from known topics."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.utils import Bunch

from .._core._blocks import even_slices
from .._core._corpus import MAX_WORDS
from .._core._validation import check_integer, check_number, make_generator

# Tokens are drawn a block at a time, so that memory follows the matrix and not the tokens.
TOKENS_PER_BLOCK = 2**22


def make_topics(
    n_documents: int = 1000,
    n_words: int = 1000,
    n_topics: int = 10,
    *,
    document_length: float = 100,
    doc_topic_prior: float = 0.1,
    topic_word_prior: float = 0.05,
    random_state: Any = None,
) -> Bunch:
    """Draw a corpus from planted topics, as latent Dirichlet allocation supposes.

    Parameters
    ----------
    n_documents : int, default=1000
        The number of rows.
    n_words : int, default=1000
        The size of the vocabulary. Some words may never be drawn.
    n_topics : int, default=10
        The number of topics to plant.
    document_length : float, default=100
        The mean number of tokens in a document. None is empty.
    doc_topic_prior : float, default=0.1
        The Dirichlet parameter of each topic. Lower values give a document fewer topics.
    topic_word_prior : float, default=0.05
        The Dirichlet parameter of each word. Lower values make the topics more distinct.
    random_state : int, RandomState, Generator or None, default=None
        Fixes the result.

    Returns
    -------
    Bunch
        data : csr_array of shape (n_documents, n_words)
            Word counts.
        feature_names : ndarray of shape (n_words,)
            ``"word0"``, ``"word1"`` and so on.
        topics : ndarray of shape (n_topics, n_words)
            The true topics, to compare with ``components_``. Rows sum to 1.
        mixtures : ndarray of shape (n_documents, n_topics)
            The true topic weights, to compare with ``transform``. Rows sum to 1.

    Examples
    --------
    >>> from sklearn_topics.datasets import make_topics
    >>> planted = make_topics(200, 50, n_topics=3, random_state=0)
    >>> planted.data.shape, planted.topics.shape, planted.mixtures.shape
    ((200, 50), (3, 50), (200, 3))
    """
    n_documents = check_integer(n_documents, "n_documents", 1)
    n_words = check_integer(n_words, "n_words", 1, MAX_WORDS)
    n_topics = check_integer(n_topics, "n_topics", 1)
    document_length = check_number(document_length, "document_length", 1)
    rng = make_generator(random_state)

    topics = rng.dirichlet(_symmetric(topic_word_prior, "topic_word_prior", n_words), n_topics)
    mixtures = rng.dirichlet(_symmetric(doc_topic_prior, "doc_topic_prior", n_topics), n_documents)
    lengths = 1 + rng.poisson(document_length - 1, n_documents)
    # Each block goes through the whole table of topics, so it is no smaller than that.
    n_blocks = 1 + lengths.sum() // max(TOKENS_PER_BLOCK, topics.size)
    blocks = [
        _draw_documents(rng.multinomial(lengths[rows], mixtures[rows]), topics, rng)
        for rows in even_slices(lengths, int(n_blocks))
    ]
    return Bunch(
        data=sp.vstack(blocks, format="csr"),
        feature_names=np.array([f"word{word}" for word in range(n_words)], dtype=object),
        topics=topics,
        mixtures=mixtures,
    )


def _symmetric(prior: Any, name: str, size: int) -> np.ndarray:
    if check_number(prior, name) <= 0:
        raise ValueError(f"{name} must be positive, got {prior}.")
    return np.full(size, float(prior))


def _draw_documents(
    topic_counts: np.ndarray, topics: np.ndarray, rng: np.random.Generator
) -> sp.csr_array:
    """Word counts, given how many tokens each document takes from each topic."""
    n_documents, n_words = len(topic_counts), topics.shape[1]
    row_starts = np.arange(n_documents + 1) * n_words
    cells = []
    for topic, per_document in zip(topics, topic_counts.T, strict=True):
        # Dealing out one shuffled sample is the same as drawing each token, and much quicker.
        words = np.repeat(np.arange(n_words), rng.multinomial(per_document.sum(), topic))
        rng.shuffle(words)
        cells.append(np.repeat(row_starts[:-1], per_document) + words)
    filled, counts = np.unique(np.concatenate(cells), return_counts=True)
    index_type = sp.get_index_dtype(maxval=len(filled))
    indptr = np.searchsorted(filled, row_starts).astype(index_type)
    indices = (filled % n_words).astype(index_type)
    return sp.csr_array((counts, indices, indptr), (n_documents, n_words))
