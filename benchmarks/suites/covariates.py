"""Models with covariates, beside the structural and dynamic topic models and our own without."""

import numpy as np

from .. import ours
from ..job import peer
from ..peers import _in_column_order, token_lists
from ..rows import Row, at_least, at_most

N_TOPICS = 20
ESTIMATORS = "ARTMTransformer", "GibbsLDA"
TOMOTOPY_SWEEPS = 1000


def column(corpus, name, part="train"):
    """One field of the training or test documents, or one that is made from them."""
    rows = corpus._part(f"{part}_rows")
    if name == "coin":
        return np.random.default_rng(0).choice(list("abcdefghij"), rows.max() + 1)[rows]
    if name in ("year", "decade"):
        years = np.array([int(date[:4]) for date in corpus._field("date")])[rows]
        return years // 10 * 10 if name == "decade" else years
    return np.array(corpus._field(name))[rows]


def documents(corpus, part, prevalence, content, share):
    """The counts, with that share of their tokens kept, and their covariates."""
    import pandas as pd

    X = getattr(corpus, part)
    if share < 1:
        X.data = np.random.default_rng(0).binomial(X.data, share)
    columns = {name: pd.Series(column(corpus, name, part)) for name in prevalence}
    return X, {"prevalence": columns or None, "content": content and column(corpus, content, part)}


def fit(run, estimator, prevalence=(), content=None, share=1, own_score=True):
    """The judge knows nothing of covariates, so perplexity is the model's own."""
    X, covariates = documents(run.corpus, "train", prevalence, content, share)
    model = ours.make(run, estimator, N_TOPICS)
    with run.timed():
        model.fit(X, **covariates)
    if not own_score:
        return model.components_
    X, covariates = documents(run.corpus, "test", prevalence, content, share)
    return {"perplexity": model.perplexity(X, **covariates)}


@peer("topica STM", "topica", try_one_thread=False)
def topica_stm(run):
    import pandas as pd
    import topica

    corpus = topica.Corpus.from_documents(list(token_lists(run.corpus.train)))
    frame = pd.DataFrame({name: column(run.corpus, name) for name in ("rating", "day")})
    model = topica.STM(N_TOPICS, seed=run.seed)
    with run.timed():
        model.fit(corpus, formula="~ rating + s(day)", data=frame)
    return _in_column_order(model.topic_word, model.vocabulary)


def decade_numbers(corpus):
    return np.unique(column(corpus, "decade"), return_inverse=True)[1].tolist()


@peer("tomotopy DTModel", "tomotopy", try_one_thread=False)
def tomotopy_dynamic(run, n_sweeps):
    import tomotopy

    periods = decade_numbers(run.corpus)
    model = tomotopy.DTModel(k=N_TOPICS, t=max(periods) + 1, seed=run.seed)
    for tokens, period in zip(token_lists(run.corpus.train), periods, strict=True):
        model.add_doc(tokens, period)
    model.train(0, workers=run.threads)
    for n_more in run.timed_steps(n_sweeps, step=10):
        model.train(n_more, workers=run.threads)


@peer("topica DTM", "topica", try_one_thread=False)
def topica_dynamic(run, n_passes):
    import topica

    corpus = topica.Corpus.from_documents(list(token_lists(run.corpus.train)))
    periods, model = decade_numbers(run.corpus), topica.DTM(N_TOPICS, seed=run.seed)
    with run.timed():
        model.fit(corpus, periods, iters=n_passes)


def beside_plain(bench, corpus, work, most, target=None, share=1, **covariates):
    for estimator in ESTIMATORS:
        common = {"corpus": corpus, "estimator": estimator, "share": share}
        mine, plain = bench.measure(fit, **common, **covariates), bench.measure(fit, **common)
        goals = [at_most("perplexity", times=most)]
        setting = f"{corpus.name}, K={N_TOPICS}"
        yield Row(f"{estimator}, {work}", setting, mine, plain.named("without"), target, goals)


def rows(bench):
    for corpus in bench.corpora("poliblog"):
        real = {"prevalence": ("rating", "day")}
        theirs = bench.measure(topica_stm, corpus, n_seeds=1)
        for estimator in ESTIMATORS:
            mine = bench.measure(fit, corpus, estimator=estimator, own_score=False, **real)
            work, setting = f"{estimator} as STM", f"poliblog, K={N_TOPICS}"
            yield Row(work, setting, mine, theirs, 30, [at_least("NPMI")])
        yield from beside_plain(bench, corpus, "prevalence by rating and day", 1, **real)
        yield from beside_plain(bench, corpus, "the same, 10% of the tokens", 1, share=0.1, **real)
        yield from beside_plain(bench, corpus, "content by rating", 1, content="rating")
        useless = {"prevalence": ("coin",), "content": "coin"}
        yield from beside_plain(bench, corpus, "both by a random category", 1.002, **useless)

    for corpus in bench.corpora("addresses"):
        for period in "decade", "year":
            yield from beside_plain(
                bench, corpus, f"content by {period}", 0.97, 1 / 3, content=period
            )
        mine = bench.measure(fit, corpus, estimator=ESTIMATORS[0], share=1, content="decade")
        for job, amount, note in (
            (tomotopy_dynamic, {"n_sweeps": TOMOTOPY_SWEEPS}, ""),
            (topica_dynamic, {"n_passes": 1}, "the peer made only one of its default 20 passes"),
        ):
            theirs = bench.measure(job, corpus, n_seeds=1, **amount)
            work, setting = f"Dynamic topics by decade ({job.package})", f"addresses, K={N_TOPICS}"
            yield Row(work, setting, mine, theirs, 30, note=note)
