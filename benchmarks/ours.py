"""The job that most suites time on our side."""

import scipy.sparse as sp

# Fixed amounts of work, to set beside ``peers.bigartm`` and the samplers with fixed priors.
FIXED_EM = {"estimator": "PLSA", "init": "random", "tol": 0, "max_doc_update_iter": 10}
FIXED_GIBBS = {
    "estimator": "GibbsLDA",
    "init": "random",
    "tol": 0,
    "doc_topic_prior": 0.1,
    "topic_word_prior": 0.01,
}


def make(run, estimator, n_topics, **parameters):
    import sklearn_topics

    model_class = getattr(sklearn_topics, estimator)
    return model_class(n_topics, random_state=run.seed, n_jobs=run.threads, **parameters)


def fit(run, estimator, n_topics, copies=1, **parameters):
    """The whole of ``fit``, validation and start included, on some copies of the corpus."""
    X = sp.vstack([run.corpus.train] * copies, format="csr")
    model = make(run, estimator, n_topics, **parameters)
    with run.timed():
        model.fit(X)
    return model.components_
