"""How many topics a corpus holds."""

from collections.abc import Iterable
from itertools import batched, pairwise, product
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils import Bunch
from sklearn.utils.parallel import Parallel, delayed

from .._core._cooccurrence import Windows
from .._core._parallel import Workers
from .._core._progress import progress
from .._core._validation import check_integer, make_generator, rereadable
from .._fitted._adapters import family_of
from .._fitted._measures import as_distributions
from .._fitted._pipelines import prepare
from .._fitted._resampling import fit_copy, indexable_input, split_keeping_copies
from .._fitted._unwrap import FittedTopics, unwrap
from .._models._base import MAX_TOPICS
from .._models._completion import held_out_log_likelihood
from ..inspection._matching import best_pairs, topic_similarities
from ..metrics._coherence import top_word_array
from ..metrics._perplexity import perplexity, unigram_log_likelihood
from ..metrics._scorers import model_coherence
from ..metrics._structure import diversity
from ._tradeoff import CLEAR_MINIMUM, NEAR_MINIMUM, PERPLEXITY_TOLERANCE, choose, standard_error

if TYPE_CHECKING:
    import pandas as pd

# From 3 on, every count is within a fifth of one of these.
COUNTS = (2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 120, 150, 180, 230, 300)
# These are always tried. Each of the larger ones is, while the one before it does best.
FIRST_COUNTS = (2, 5, 10, 20, 40)
LARGER_COUNTS = (80, 150, 300)
MIN_DOCUMENTS_PER_TOPIC = 5  # With fewer, a fold holds too little of a topic to judge it.
# From here on half of the documents are plenty to fit, and two folds take half the time of three.
TWO_FOLD_DOCUMENTS = 10_000
# Distinct words. In shorter documents surplus topics cost so much perplexity that even a slow
# improvement ends in a clear minimum.
SHORT_DOCUMENT = 20
# The share of the best count's gain over word frequencies that a smaller count may give up. With
# more, corpora in which topics gain little would be left to coherence, which picks three or four.
FORGONE_GAIN = 0.2


def select_n_topics(
    model: Any,
    X: Any,
    n_components: Iterable[int] | None = None,
    *,
    cv: int | None = None,
    random_state: Any = 0,
    n_jobs: int | None = -1,
    verbose: int = 0,
) -> Bunch:
    """Cross-validate a range of topic counts, and recommend one by :func:`best_tradeoff`'s rule.

    The documents are vectorized once and split as by :class:`DocumentKFold`, so their order does
    not matter and copies do not leak between folds. A count must also keep four fifths of the
    best log-likelihood's gain over plain word frequencies. For this, NMF's topics are read as
    distributions. LSI and embedding models are judged by coherence alone.

    Parameters
    ----------
    model : estimator
        A topic model with ``n_components``, or a ``TopicModel`` or Pipeline that holds one. It is
        cloned, and need not be fitted. Its covariates are not used.
    X : array-like, sparse matrix or iterable of str
        Documents in the form that the model takes.
    n_components : iterable of int, optional
        The counts to try. By default they double while the scores improve, to at most 300,
        and then close in on the best. A small corpus allows fewer, and seeded and background
        topics need room.
    cv : int, optional
        The number of folds. By default 3, or 2 from 10,000 documents on.
    random_state : int, RandomState, Generator or None, default=0
        Fixes the folds, and the fits of a model that has no integer seed of its own.
    n_jobs : int, default=-1
        The number of threads, which does not change the result.
    verbose : int, default=0
        Whether to show a progress bar.

    Returns
    -------
    Bunch
        n_components : int
            The recommended count.
        n_components_range : (int, int)
            The least and the greatest of the counts tried that are about as good: they fit as
            well as the rule asks, and their coherence is within 10% of the best, or within
            a standard error.
        scores : DataFrame
            One row per count tried, with means over the folds: held-out ``coherence`` as in
            :func:`~sklearn_topics.coherence_scorer`; held-out ``perplexity``, NaN for a model
            that has none; ``diversity``; and ``stability``, the mean similarity of matched topics
            between folds. ``coherence_se`` and ``perplexity_se`` are standard errors.

    Examples
    --------
    >>> from sklearn_topics import PLSA
    >>> from sklearn_topics.datasets import make_topics
    >>> X = make_topics(300, n_topics=5, random_state=0).data
    >>> result = select_n_topics(PLSA(), X)
    >>> result.n_components, result.n_components_range
    (5, (5, 5))
    """
    import pandas as pd

    given = None if n_components is None else _check_counts(n_components)
    n_threads = Workers(n_jobs).n_threads
    estimator, X = prepare(model, rereadable(X))
    documents, corpus = indexable_input(estimator, X)
    if cv is None:
        cv = 3 if corpus.n_documents < TWO_FOLD_DOCUMENTS else 2
    rng = make_generator(random_state)
    splits = split_keeping_copies(corpus, check_integer(cv, "cv", 2), rng)
    own_seed = getattr(estimator, "random_state", None)
    if not isinstance(own_seed, Integral):  # Threads cannot share a generator.
        own_seed = None
    folds = [
        (
            documents[training],
            documents[held_out],
            rng.integers(2**31) if own_seed is None else own_seed,
        )
        for training, held_out in splits
    ]
    fewest = max(family_of(estimator).fewest_topics, COUNTS[0])
    most = min(corpus.n_documents // MIN_DOCUMENTS_PER_TOPIC, corpus.n_words)
    allowed = [fewest, *(n for n in COUNTS if fewest < n <= most)]
    is_short = corpus.n_entries < SHORT_DOCUMENT * corpus.n_documents

    rows: dict[int, dict[str, float]] = {}
    counts = given or _nearest(allowed, FIRST_COUNTS)
    while counts:
        rows |= _cross_validate(estimator, counts, folds, n_threads, verbose)
        scores = pd.DataFrame.from_dict(rows, orient="index").sort_index()
        tried = scores.index.to_numpy()
        best, good = _choose(scores)
        counts = [] if given else _next_counts(scores, tried[best], allowed, is_short)
    if not family_of(estimator).is_probabilistic:
        scores[["perplexity", "perplexity_se"]] = np.nan
    return Bunch(
        n_components=int(tried[best]),
        n_components_range=(int(tried[good[0]]), int(tried[good[-1]])),
        scores=scores.drop(columns="gain").rename_axis("n_components"),
    )


def _check_counts(n_components: Any) -> list[int]:
    counts = list(n_components) if np.iterable(n_components) else []
    if not counts:
        raise ValueError(
            f"n_components must list the counts to try, such as [10, 20, 40]; got {n_components!r}."
        )
    return sorted({check_integer(count, "n_components", 1, MAX_TOPICS) for count in counts})


def _choose(scores: pd.DataFrame) -> tuple[int, np.ndarray]:
    coherence, error, fit = scores[["coherence", "coherence_se", "perplexity"]].to_numpy().T
    tolerance = np.exp(max(FORGONE_GAIN * scores["gain"].max(), NEAR_MINIMUM))
    groups = np.zeros(len(scores), int)
    counts = scores.index.to_numpy()
    return choose(counts, coherence, error, fit, groups, min(tolerance, PERPLEXITY_TOLERANCE))


def _nearest(allowed: list[int], counts: Iterable[int]) -> list[int]:
    return sorted({min(max(n, allowed[0]), allowed[-1]) for n in counts})


def _next_counts(
    scores: pd.DataFrame, chosen: int, allowed: list[int], is_short: bool
) -> list[int]:
    """A larger count if it promises more, or else the untried neighbours of the best ones."""
    tried, losses = scores.index, np.log(scores["perplexity"].to_numpy())
    leaders = [chosen]
    is_improving = chosen == tried[-1]
    if len(tried) > 2 and not np.isnan(losses).any():
        if losses.argmin() < len(tried) - 1:
            leaders.append(tried[losses.argmin()])
        else:
            # On long documents perplexity improves ever more slowly, and never has a clear minimum.
            *_, earlier, gain = -np.diff(losses) / np.diff(np.log2(tried))
            is_improving |= is_short or gain > min(earlier, CLEAR_MINIMUM)
    larger = [n for n in _nearest(allowed, LARGER_COUNTS) if n > tried[-1]]
    if is_improving and larger:
        return larger[:1]
    places = [allowed.index(n) for n in leaders]
    neighbours = {n for place in places for n in allowed[max(place - 1, 0) : place + 2]}
    return sorted(neighbours.difference(tried))


def _cross_validate(
    estimator: Any,
    counts: list[int],
    folds: list[tuple[Any, Any, Any]],
    n_threads: int,
    verbose: int,
) -> dict[int, dict[str, float]]:
    # The largest go first, so that no thread ends alone on a long fit.
    counts = counts[::-1]
    tasks = list(product(counts, folds))
    n_jobs = -(-n_threads // len(tasks))
    fits = Parallel(n_threads, prefer="threads", return_as="generator")(
        delayed(_fit_and_score)(estimator, n_topics, *fold, n_jobs) for n_topics, fold in tasks
    )
    steps = progress(counts, verbose, "Choosing the number of topics", "count")
    by_count = batched(fits, len(folds), strict=True)
    return {n: _summarize(*zip(*fit, strict=True)) for n, fit in zip(steps, by_count, strict=True)}


def _fit_and_score(
    estimator: Any, n_topics: int, training: Any, held_out: Any, seed: Any, n_jobs: int
) -> tuple[FittedTopics, float, float, float]:
    topics = unwrap(
        fit_copy(estimator, training, n_components=n_topics, random_state=seed, n_jobs=n_jobs)
    )
    top = top_word_array(topics, 10, None)
    corpus = topics.read_matrix(topics.vectorize(held_out))
    coherence = model_coherence(top, Windows.of_documents(corpus))
    if topics.is_probabilistic:
        fit = perplexity(topics, held_out)
        return topics, coherence, fit, -np.log(fit) - unigram_log_likelihood(topics, corpus)
    living = np.delete(topics.components, topics.dead_topics, axis=0)
    if topics.is_signed or topics.has_embeddings or not len(living):
        return topics, coherence, np.nan, np.nan
    # Read as distributions, NMF's topics tell whether a count leaves subjects out.
    fit, unigram = (
        held_out_log_likelihood(corpus, as_distributions(rows), Workers(1))
        for rows in (living, training.sum(axis=0)[np.newaxis])
    )
    return topics, coherence, np.exp(-fit), fit - unigram


def _summarize(fits: Any, coherences: Any, perplexities: Any, gains: Any) -> dict[str, Any]:
    matches = [best_pairs(topic_similarities(*pair))[2].mean() for pair in pairwise(fits)]
    return {
        "coherence": np.mean(coherences),
        "perplexity": np.mean(perplexities),
        "gain": np.mean(gains),
        "diversity": np.mean([diversity(topics) for topics in fits]),
        "stability": np.mean(matches),
        "coherence_se": standard_error(np.std(coherences), len(fits)),
        "perplexity_se": standard_error(np.std(perplexities), len(fits)),
    }
