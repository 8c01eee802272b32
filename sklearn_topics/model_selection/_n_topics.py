"""How many topics a corpus holds."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.base import clone
from sklearn.model_selection import KFold
from sklearn.utils import Bunch, check_array
from sklearn.utils.parallel import Parallel, delayed

import sklearn_topics

from .._core._containers import column_names
from .._core._corpus import Corpus
from .._core._parallel import Workers
from .._core._progress import progress
from .._core._validation import (
    array_checks,
    check_integer,
    check_structure,
    make_generator,
    rereadable,
)
from .._fitted._adapters import family_of
from .._fitted._pipelines import prepare
from .._fitted._unwrap import unwrap
from .._models._base import MAX_TOPICS
from ..inspection._matching import best_pairs, topic_similarities
from ..metrics._perplexity import perplexity
from ..metrics._scorers import coherence_scorer
from ..metrics._structure import diversity
from ._tradeoff import choose, standard_error

# From 3 on, every count is within a fifth of one of these.
DEFAULT_COUNTS = (2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100)
MIN_DOCUMENTS_PER_TOPIC = 5


def select_n_topics(
    model: Any,
    X: Any,
    n_components: Iterable[int] | None = None,
    *,
    cv: int = 3,
    random_state: Any = 0,
    n_jobs: int | None = -1,
    verbose: int = 0,
) -> Bunch:
    """Cross-validate a range of topic counts, and recommend one by :func:`best_tradeoff`'s rule.

    The documents are vectorized once and shuffled, so their order does not matter.

    Parameters
    ----------
    model : estimator
        A topic model with ``n_components``, or a ``TopicModel`` or Pipeline that holds one. It is
        cloned, and need not be fitted.
    X : array-like, sparse matrix or iterable of str
        Documents in the form that the model takes.
    n_components : iterable of int, optional
        The counts to try. By default 17 counts from 2 to 100, or fewer for a small corpus or
        a model whose seeded and background topics need more room.
    cv : int, default=3
        The number of folds.
    random_state : int, RandomState, Generator or None, default=0
        Fixes the folds, and the fits of a model that has no seed of its own.
    n_jobs : int, default=-1
        The number of threads, which does not change the result.
    verbose : int, default=0
        Whether to show a progress bar.

    Returns
    -------
    Bunch
        n_components : int
            The recommended count.
        scores : DataFrame
            One row per count, with means over the folds: held-out ``coherence`` as in
            :func:`~sklearn_topics.coherence_scorer`; held-out ``perplexity``, NaN for a model
            that has none; ``diversity``; and ``stability``, the mean similarity of matched topics
            between folds. ``coherence_se`` and ``perplexity_se`` are standard errors.

    Examples
    --------
    >>> from sklearn_topics import PLSA
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(300, n_topics=5, random_state=0).data
    >>> select_n_topics(PLSA(), X, range(2, 9)).n_components
    5
    """
    import pandas as pd

    check_integer(cv, "cv", 2)
    counts = None if n_components is None else _check_counts(n_components)
    n_threads = Workers(n_jobs).n_threads
    estimator, X = prepare(model, rereadable(X))
    documents, rows = _read(estimator, X)
    if rows.shape[0] < cv:
        raise ValueError(
            f"cv={cv} needs at least {cv} documents with words; X has {rows.shape[0]}."
        )
    counts = counts or _default_counts(family_of(estimator).fewest_topics, *rows.shape)

    rng = make_generator(random_state)
    order = _shuffle_by_content(rows, rng)
    folds = [
        (documents[order[fit]], documents[order[held]]) for fit, held in KFold(cv).split(order)
    ]
    own = estimator.get_params(deep=False)
    if "n_jobs" in own:
        estimator.set_params(n_jobs=max(1, n_threads // len(counts)))
    needs_seed = own.get("random_state", 0) is None
    seeds = [{"random_state": seed} if needs_seed else {} for seed in rng.integers(2**31, size=cv)]

    # The largest go first, so that no thread ends alone on a long fit.
    tasks = (delayed(_evaluate)(estimator, count, folds, seeds) for count in counts[::-1])
    results = Parallel(n_threads, prefer="threads", return_as="generator")(tasks)
    steps = progress(counts[::-1], verbose, "Choosing the number of topics", "count")
    scores = pd.DataFrame.from_dict(dict(zip(steps, results, strict=True)), orient="index")
    scores = scores.sort_index().rename_axis("n_components")
    coherence, error, fit = scores[["coherence", "coherence_se", "perplexity"]].to_numpy().T
    best = choose(np.array(counts), coherence, error, fit, groups=np.zeros(len(counts), int))
    return Bunch(n_components=counts[best], scores=scores)


def _check_counts(n_components: Any) -> list[int]:
    counts = list(n_components) if np.iterable(n_components) else []
    if not counts:
        raise ValueError(
            f"n_components must list the counts to try, such as [10, 20, 40]; got {n_components!r}."
        )
    return sorted({check_integer(count, "n_components", 1, MAX_TOPICS) for count in counts})


def _default_counts(fewest: int, n_documents: int, n_columns: int) -> list[int]:
    fewest = max(fewest, DEFAULT_COUNTS[0])
    most = min(n_documents // MIN_DOCUMENTS_PER_TOPIC, n_columns)
    return [fewest, *(count for count in DEFAULT_COUNTS if fewest < count <= most)]


def _read(estimator: Any, X: Any) -> tuple[Any, sp.csr_array]:
    """The non-empty documents in a form that can be indexed, and a row of numbers for each."""
    if family_of(estimator).has_embeddings:
        is_embedded = hasattr(X, "embeddings")
        documents = X if is_embedded else sklearn_topics.text.embed(X, estimator.encoder, verbose=0)
        rows = sp.csr_array(documents.embeddings)
    else:
        check_structure(X)
        if (words := column_names(X)) and getattr(estimator, "feature_names", ()) is None:
            estimator.set_params(feature_names=np.asarray(words, object))
        matrix = check_array(X, input_name="X", **array_checks(non_negative=False))
        documents = rows = Corpus.from_matrix(matrix).to_csr()
    has_words = np.flatnonzero(np.diff(rows.indptr))
    return documents[has_words], rows[has_words]


def _shuffle_by_content(rows: sp.csr_array, rng: np.random.Generator) -> np.ndarray:
    """A random order that gives the same sequence of documents however they came."""
    canonical = np.argsort(rows @ rng.random(rows.shape[1]), kind="stable")
    return rng.permutation(canonical)


def _evaluate(
    estimator: Any, n_topics: int, folds: list[tuple[Any, Any]], seeds: list[dict[str, Any]]
) -> dict[str, Any]:
    fits, coherences, perplexities = [], [], []
    for (training, held_out), seed in zip(folds, seeds, strict=True):
        topics = unwrap(clone(estimator).set_params(n_components=n_topics, **seed).fit(training))
        fits.append(topics)
        coherences.append(coherence_scorer(topics, held_out))
        perplexities.append(perplexity(topics, held_out) if topics.is_probabilistic else np.nan)
    matches = [best_pairs(topic_similarities(*pair))[2].mean() for pair in pairwise(fits)]
    return {
        "coherence": np.mean(coherences),
        "perplexity": np.mean(perplexities),
        "diversity": np.mean([diversity(topics) for topics in fits]),
        "stability": np.mean(matches),
        "coherence_se": standard_error(np.std(coherences), len(folds)),
        "perplexity_se": standard_error(np.std(perplexities), len(folds)),
    }
