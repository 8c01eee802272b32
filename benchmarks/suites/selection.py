"""What searches choose."""

from itertools import product

import numpy as np
import scipy.sparse as sp

from .. import ours
from ..rows import Row, at_least

PLANTED_COUNTS = (5, 12, 28, 65, 150)
# Tokens in a document; the sum of the Dirichlet prior over topics, or 0 for one topic each; and
# whether the topics have Zipf's long tail and share a quarter of their tokens, as real ones do.
DOCUMENTS = {
    "articles on a few topics": (100, 1, False),
    "articles on many topics": (100, 5, False),
    "titles": (8, 0, False),
    "titles with general words": (8, 0, True),
}
# The size of the topic of rank r is in proportion to r to the minus this.
SKEWS = {"equal sizes": 0, "skewed sizes": 0.7}
TAU_GRID = {"tau_decorrelation": ["0.5*auto", "auto", "2*auto"], "tau_phi": ["auto", "4*auto"]}


def plant(n_topics, length, concentration, is_zipfian, skew, seed):
    """Counts with 40 documents and 25 words for each topic, and at least 1,000 of each."""
    rng = np.random.default_rng([seed, n_topics])
    n_documents, n_words = max(40 * n_topics, 1000), max(25 * n_topics, 1000)
    sizes = _power_law(n_topics, skew)
    if concentration:
        mixtures = rng.dirichlet(concentration * sizes, n_documents)
    else:
        mixtures = rng.multinomial(1, sizes, n_documents)
    if is_zipfian:
        own = rng.permuted(np.tile(_power_law(n_words, 1.25), (n_topics, 1)), axis=1)
        topics = 0.75 * own + 0.25 * _power_law(n_words, 1)
    else:
        topics = rng.dirichlet(np.full(n_words, 20 / n_words), n_topics)
    tokens = rng.multinomial(2 + rng.poisson(length - 2, n_documents), mixtures).T
    rows = np.concatenate([np.repeat(np.arange(n_documents), counts) for counts in tokens])
    words = np.concatenate(
        [rng.choice(n_words, tokens[t].sum(), p=p) for t, p in enumerate(topics)]
    )
    X = sp.csr_array((np.ones(len(rows)), (rows, words)), (n_documents, n_words))
    return X[:, np.flatnonzero(X.sign().sum(axis=0) >= 2)]


def _power_law(n, exponent):
    weights = np.arange(1.0, n + 1) ** -exponent
    return weights / weights.sum()


def planted_counts(run, kind, skew):
    from sklearn_topics.model_selection import select_n_topics

    corpora = [plant(n, *DOCUMENTS[kind], skew, run.seed) for n in PLANTED_COUNTS]
    model = ours.make(run, "ARTMTransformer", 10)
    with run.timed(n_calls=len(corpora)):
        chosen = [select_n_topics(model, X, n_jobs=run.threads).n_components for X in corpora]
    return {"share within 25%": np.mean(abs(np.divide(chosen, PLANTED_COUNTS) - 1) <= 0.25)}


def tau_search(run, grid):
    """The winner's scores on documents that the search has not seen."""
    from sklearn.model_selection import GridSearchCV

    from sklearn_topics import coherence_scorer, perplexity_scorer
    from sklearn_topics.model_selection import DocumentKFold, best_tradeoff

    X, test = run.corpus.train, run.corpus.test
    model = ours.make(run, "ARTMTransformer", 20)
    if grid:
        scoring = {"coherence": coherence_scorer, "perplexity": perplexity_scorer}
        folds = DocumentKFold(random_state=run.seed)
        model = GridSearchCV(model, grid, scoring=scoring, refit=best_tradeoff, cv=folds)
    with run.timed():
        model.fit(X)
    return {
        "coherence": coherence_scorer(model, test),
        "perplexity": -perplexity_scorer(model, test),
    }


def rows(bench):
    for kind, (sizes, skew) in product(DOCUMENTS, SKEWS.items()):
        mine = bench.measure(planted_counts, kind=kind, skew=skew)
        work = "select_n_topics, 5 to 150 planted topics"
        yield Row(work, f"{kind}, {sizes}", mine, goals=[at_least("share within 25%", 0.9)])
    for corpus in bench.corpora("kos", "newsgroups", "stackoverflow"):
        searched = bench.measure(tau_search, corpus, grid=TAU_GRID)
        default = bench.measure(tau_search, corpus, grid=None).named("the default taus")
        setting, goals = f"{corpus.name}, K=20", [at_least("coherence")]
        yield Row("Search over multiples of auto", setting, searched, default, goals=goals)
