"""Topics of new documents."""

from dataclasses import replace
from functools import cache

import numpy as np

from .. import peers
from ..job import peer
from ..rows import Row

N_DOCUMENTS = 10_000
N_CALLS = 2000
ALLOWANCE = 100e-6


@cache
def fitted(corpus, n_topics, threads):
    """A model, and the documents to give it."""
    from sklearn_topics import PLSA

    X = corpus.train
    return PLSA(n_topics, random_state=0, n_jobs=threads).fit(X), X[:N_DOCUMENTS]


def our_call(run, n_topics, method):
    model, X = fitted(run.corpus, n_topics, run.threads)
    with run.timed():
        getattr(model, method)(X)


@peer("scikit-learn LDA", "scikit-learn", try_one_thread=False)
def sklearn_call(run, n_topics, method):
    """With our topics: its own take minutes to fit, and rough ones would slow its convergence."""
    from scipy.special import digamma
    from sklearn.decomposition import LatentDirichletAllocation

    model, X = fitted(run.corpus, n_topics, run.threads)
    lda = LatentDirichletAllocation(n_topics, max_iter=1).fit(X[:2]).set_params(n_jobs=run.threads)
    counts = np.ascontiguousarray(model.components_ * model.topic_totals_[:, None], float)
    lda.components_ = counts = counts + lda.topic_word_prior_
    lda.exp_dirichlet_component_ = np.exp(digamma(counts) - digamma(counts.sum(1, keepdims=True)))
    lda.transform(X[:10])  # Its worker processes start here, off the clock.
    with run.timed():
        getattr(lda, method)(X)


@peer("tomotopy", "tomotopy")
def tomotopy_infer(run, n_topics):
    """One call gives both mixtures and likelihoods. Its cost does not depend on convergence.

    ``together=True`` is several times as quick as its default, which copies the model per document.
    """
    X = run.corpus.train[:N_DOCUMENTS]
    model = peers.tomotopy_model(X, n_topics, run.seed)
    model.train(2, workers=1)
    documents = [model.make_doc(tokens) for tokens in peers.token_lists(X)]
    done = 0
    for n_more in run.timed_steps(len(documents), step=1000):
        model.infer(documents[done : done + n_more], workers=run.threads, together=True)
        done += n_more


def one_document(run, n_topics, validate_only=False):
    from sklearn.utils.validation import check_is_fitted, validate_data

    def validate(row):
        check_is_fitted(model)
        validate_data(model, row, reset=False, accept_sparse="csr", ensure_non_negative=True)

    model, X = fitted(run.corpus, n_topics, run.threads)
    documents = [X[[row]] for row in range(min(N_CALLS, X.shape[0]))]
    call = validate if validate_only else model.transform
    with run.timed(n_calls=len(documents)):
        for document in documents:
            call(document)


def rows(bench):
    for corpus, n_topics, setting in bench.settings("newsgroups", "stackoverflow"):
        common = {"corpus": corpus, "n_topics": n_topics, "judged": False}
        for method in ("transform", "score"):
            our_time = bench.measure(our_call, method=method, **common)
            for other in (
                bench.measure(sklearn_call, method=method, **common),
                bench.measure(tomotopy_infer, **common),
            ):
                work = f"{method}, {N_DOCUMENTS:,} documents ({other.label.split()[0]})"
                yield Row(work, setting, our_time, other, target=20)

        validation = bench.measure(one_document, validate_only=True, **common)
        allowed = replace(validation, values=[time + ALLOWANCE for time in validation.values])
        yield Row(
            "transform, one document",
            setting,
            bench.measure(one_document, **common),
            allowed.named("validation + 100 µs"),
            target=1,
        )
