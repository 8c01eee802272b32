"""Which topics would be found again."""

from itertools import batched
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.base import clone
from sklearn.utils.parallel import Parallel, delayed

from .._core._parallel import Workers
from .._core._progress import progress
from .._core._validation import check_integer, make_generator
from .._fitted._documents import Documents
from .._fitted._resampling import fit_copy, indexable_input, split_keeping_copies
from .._fitted._unwrap import FittedTopics, unwrap
from ._matching import best_pairs, topic_similarities


def topic_stability(
    model: Any,
    X: Any,
    *,
    n_splits: int = 4,
    random_state: Any = 0,
    n_jobs: int | None = -1,
    verbose: int = 0,
) -> np.ndarray:
    """Tell which topics to trust, by whether refits on other samples find them again.

    The documents are split into random halves, and the model is fitted anew to each with another
    seed. A topic is stable if both fits have a match for it, and the two matches agree with each
    other, as in :func:`match_topics`. What fits to shuffled words reach is discounted, since that
    much comes from word frequencies alone. With the defaults this takes as long as five fits.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or fitted search that holds one. It is left as it is.
        The refits share its vocabulary, and use no covariates.
    X : iterable of str, data frame or matrix
        The documents that it was fitted on, as it takes them.
    n_splits : int, default=4
        The number of splits into halves. More give steadier figures.
    random_state : int, RandomState, Generator or None, default=0
        Fixes the halves and the refits.
    n_jobs : int, default=-1
        The number of threads, which does not change the result.
    verbose : int, default=0
        Whether to show a progress bar.

    Returns
    -------
    ndarray of shape (n_topics,)
        Near 1 for a topic that the refits find, and near 0 for one that they match no better
        than chance, or that is dead.

    Examples
    --------
    >>> from sklearn_topics import PLSA
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(300, n_topics=4, random_state=0).data
    >>> topic_stability(PLSA(4, random_state=0).fit(X), X).round(1)
    array([1., 1., 1., 1.])
    """
    return measure_stability(Documents(unwrap(model), X), n_splits, random_state, n_jobs, verbose)


def measure_stability(
    documents: Documents,
    n_splits: int = 4,
    random_state: Any = 0,
    n_jobs: int | None = -1,
    verbose: int = 0,
) -> np.ndarray:
    """``topic_stability`` for documents that are already read."""
    n_splits, rng = check_integer(n_splits, "n_splits", 1), make_generator(random_state)
    topics, estimator = documents.topics, clone(documents.topics.estimator)
    if np.ndim(getattr(estimator, "init", 0)) == 2:  # Refits must find the topics unaided.
        estimator.set_params(init="auto")
    if not topics.has_embeddings:
        topics.read_matrix(documents._estimator_input)
    X, corpus = indexable_input(estimator, documents._estimator_input)
    splits = [next(split_keeping_copies(corpus, 2, rng)) for _ in range(n_splits)]
    tasks = [(rows, False) for halves in splits for rows in halves]
    if not topics.has_embeddings:  # Shuffled texts would have to be encoded, and are no prose.
        tasks += [(rows, True) for rows in splits[0]]
    n_threads = Workers(n_jobs).n_threads
    words = None if topics.has_embeddings else topics.known_words

    def refit(rows: np.ndarray, is_shuffled: bool, seed: int) -> FittedTopics:
        sample = _shuffled(X[rows], seed) if is_shuffled else X[rows]
        fitted = fit_copy(estimator, sample, random_state=seed, n_jobs=-(-n_threads // len(tasks)))
        return FittedTopics(fitted, (), words)

    refits = Parallel(n_threads, prefer="threads", return_as="generator")(
        delayed(refit)(*task, int(rng.integers(2**31))) for task in tasks
    )
    steps = progress(range(len(tasks) // 2), verbose, "Refitting", "split")
    pairs = zip(steps, batched(refits, 2, strict=True), strict=True)
    figures = np.array([_compare(topics, *pair) for _, pair in pairs])
    chance = figures[n_splits:, 0].max(axis=0, initial=0)
    # The median forgives one half that happened to hold too little of a small subject.
    typical = np.median(figures[:n_splits], axis=0)
    found, agreed = np.maximum(typical - chance, 0) / (1 - chance + 1e-9)
    # The Spearman-Brown formula: from the agreement of two halves to that of two whole corpora.
    return np.minimum(found, 2 * agreed / (1 + agreed))


def _compare(topics: FittedTopics, first: FittedTopics, second: FittedTopics) -> np.ndarray:
    """Each topic's mean similarity to its matches in two refits, and theirs to each other.

    The model has seen the refits' documents, and shares their accidents. The refits share none.
    """
    similarities, matches = np.zeros((2, topics.n_topics)), np.full((2, topics.n_topics), -1)
    for side, refit in enumerate((first, second)):
        rows, columns, values = best_pairs(topic_similarities(topics, refit))
        matches[side, rows], similarities[side, rows] = columns, values
    agreement = topic_similarities(first, second)[*matches] * (matches >= 0).all(axis=0)
    return np.array([similarities.mean(axis=0), agreement])


def read_stability(
    stability: Any, topics: FittedTopics, documents: Documents | None
) -> np.ndarray | None:
    """What a ``stability`` parameter asks for: nothing, a measurement, or the user's own result."""
    if isinstance(stability, bool | np.bool_):
        if not stability:
            return None
        if documents is None:
            raise ValueError("stability=True needs X, the documents that the model was fitted on.")
        return measure_stability(documents)
    if np.shape(stability) != (topics.n_topics,):
        raise ValueError(
            f"stability must hold one number for each of the {topics.n_topics} topics, as "
            f"topic_stability gives them, but has shape {np.shape(stability)}."
        )
    return np.asarray(stability, float)


def _shuffled(X: sp.csr_array, seed: int) -> sp.csr_array:
    """The same entries, dealt out to the documents at random."""
    order = np.random.default_rng(seed).permutation(X.nnz)
    shuffled = sp.csr_array((X.data[order], X.indices[order], X.indptr.copy()), X.shape)
    shuffled.sum_duplicates()
    return shuffled
