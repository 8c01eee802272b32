"""``n_init``: the topics on which several fits agree."""

import math
from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from .._core._cooccurrence import stack_top_words, word_coherence
from .._core._dask import AnyCorpus
from .._core._memory import check_memory
from .._core._progress import progress
from .._core._validation import check_integer, make_generator
from .._core.linalg._ranking import top_word_indices
from .._core.linalg._ward import ward_clusters

# A fit finds its topics long before it has polished them, so the runs stop at a looser tol.
_LOOSER_TOL = 10
# Their consensus is polished for this share of a run's iterations. With fewer it would fit worse,
# and with more it would drift toward one local optimum, as a single run does.
_POLISHING_SHARE = 0.25
# Keeps a topic whose words do not go together from having no say at all.
_LEAST_COHERENCE = 0.02


def wants_consensus(model: Any, corpus: AnyCorpus) -> bool:
    """Whether ``n_init`` asks for several starts, and they can differ."""
    n_init = check_integer(model.n_init, "n_init", 1)
    return n_init > 1 and isinstance(model.init, str) and corpus.n_entries > 0


def fit_consensus(model: Any, corpus: AnyCorpus, fit: Callable[[Any, bool], None]) -> None:
    """Fit ``n_init`` copies of a model, and give it the consensus of their topics.

    ``fit(copy, resume)`` fits a copy afresh, or goes on from its topics. The runs' topics are
    pooled and clustered. Unlike pairs, clusters let a subject be whole in one run and split in
    another.
    """
    n_runs, n_topics = int(model.n_init), int(model.n_components)
    n_pooled = n_runs * n_topics
    check_memory(
        4 * n_pooled * (corpus.n_words + 4 * n_pooled),
        f"The consensus of {n_runs:,} fits of {n_topics:,} topics",
    )
    rng = make_generator(model.random_state)
    sample = corpus.sample(0, rng)
    topics = np.empty((n_runs, n_topics, corpus.n_words), np.float32)
    totals, coherence, priors = np.empty((3, n_runs, n_topics))
    for number in progress(range(n_runs), model.verbose, "Consensus", "fit"):
        run = copy(model)
        run.random_state, run.tol, run.verbose = int(rng.integers(2**31)), _LOOSER_TOL * run.tol, 0
        fit(run, False)
        topics[number], totals[number] = run.components_, run.topic_totals_
        priors[number] = getattr(run, "doc_topic_prior_", 0)
        top = stack_top_words(top_word_indices(topics[number], 10), 10)
        coherence[number] = word_coherence(top, sample)
        if number == 0:
            first = run

    # Between subjects that about half of the runs find, counting runs would decide by chance.
    # Size and coherence are the same for every seed. The powers gave the best agreement on posts.
    weights = np.sqrt(totals) * np.maximum(coherence, _LEAST_COHERENCE) ** 2
    places = _places(topics, weights, getattr(first, "_reserved_topics", list)())
    components, sizes = np.zeros_like(first.components_), np.zeros(n_topics)
    for place in np.unique(places[places >= 0]):
        members = places == place
        components[place] = totals[members] / totals[members].sum() @ topics[members]
        sizes[place] = totals[members].sum() / n_runs
    components[sizes == 0] = first.components_[sizes == 0]
    first.components_, first.topic_totals_ = components, sizes
    if hasattr(first, "dead_topics_"):
        first.dead_topics_ = np.flatnonzero(sizes == 0)
    if hasattr(first, "doc_topic_prior_"):
        pooled = np.bincount(places[places >= 0], priors[places >= 0], n_topics) / n_runs
        first.doc_topic_prior_ = np.where(sizes > 0, pooled, first.doc_topic_prior_)
    first.tol, first.max_iter = 0, math.ceil(_POLISHING_SHARE * first.n_iter_)
    fit(first, True)
    vars(model).update(vars(first) | model.get_params(deep=False))


def _places(topics: np.ndarray, weights: np.ndarray, reserved: list[int]) -> np.ndarray:
    """For each run's topics, the consensus topic that each joins, or -1 if it is dead."""
    n_runs, n_topics = weights.shape
    places = np.where(weights > 0, np.arange(n_topics), -1)
    is_free = ~np.isin(np.arange(n_topics), reserved)
    is_pooled = is_free & (weights > 0)
    if not is_pooled.any():
        return places
    # The root keeps a few frequent words from deciding everything.
    roots = topics[is_pooled]
    np.sqrt(roots / np.maximum(roots.sum(axis=1, keepdims=True), 1e-30), out=roots)
    overlaps = roots @ roots.T
    n_clusters = max(round(is_pooled.sum() / n_runs), 1)  # Surplus topics stay dead.
    clusters = ward_clusters(overlaps, weights[is_pooled] / weights.max(), n_clusters)
    # Clusters take the first run's places, so that its other state by topic still suits them.
    likeness = np.zeros((n_clusters, n_topics))
    first_topics = np.flatnonzero(is_pooled[0])
    np.add.at(likeness, np.ix_(clusters, first_topics), overlaps[:, : len(first_topics)])
    free = np.flatnonzero(is_free)
    places[is_pooled] = free[linear_sum_assignment(likeness[:, free], maximize=True)[1]][clusters]
    return places
