"""The interactive page beside pyLDAvis."""

import numpy as np

from .. import ours
from ..job import peer
from ..rows import Row, at_most


def _saved_model(run, n_topics):
    return run.corpus.cache / f"explorer-{n_topics}.npz"


def explorer(run, n_topics):
    from sklearn_topics.plot import TopicExplorer

    counts, words = run.corpus.train, run.corpus.words
    model = ours.make(run, "PLSA", n_topics).fit(counts)
    # The peer draws the same model, and its Python need not have this package.
    np.savez(_saved_model(run, n_topics), phi=model.components_, theta=model.transform(counts))
    with run.timed():
        explorer = TopicExplorer.from_estimator(model, counts, feature_names=words)
        page = explorer.to_html(documents=True)
    return {"page MB": len(page.encode()) / 1e6}


def explorer_with_groups(run, n_topics):
    from sklearn_topics.plot import TopicExplorer

    counts, rng = run.corpus.train, np.random.default_rng(run.seed)
    model = ours.make(run, "PLSA", n_topics).fit(counts)
    groups, years = rng.integers([[50], [200]], size=(2, counts.shape[0]))
    with run.timed():
        page = TopicExplorer.from_estimator(
            model, counts, groups=groups, dates=1800 + years, feature_names=run.corpus.words
        ).to_html(documents=True)
    return {"page MB": len(page.encode()) / 1e6}


@peer("pyLDAvis", "pyLDAvis")
def pyldavis(run, n_topics):
    import pyLDAvis

    counts, words = run.corpus.train, run.corpus.words
    with np.load(_saved_model(run, n_topics)) as saved:
        phi, theta = saved["phi"].astype(np.float64), saved["theta"].astype(np.float64)
    lengths, frequencies = np.ravel(counts.sum(axis=1)), np.ravel(counts.sum(axis=0))
    with run.timed():
        pyLDAvis.prepare(phi, theta, lengths, words, frequencies, n_jobs=run.threads)


def rows(bench):
    settings = *bench.settings("kos", topics=(20,)), *bench.settings("imdb", topics=(100,))
    for corpus, n_topics, setting in settings:
        yield Row(
            "Building the interactive page",
            setting,
            bench.measure(explorer, corpus, n_topics=n_topics).named("TopicExplorer"),
            bench.measure(pyldavis, corpus, n_topics=n_topics, judged=False),
            target=5,
            goals=[at_most("page MB", 3)],
            note="Our time includes transform, coherence, top documents and the HTML; "
            "pyLDAvis.prepare is given the documents' topic weights",
        )
    for corpus, n_topics, setting in bench.settings("newsgroups", topics=(100,)):
        yield Row(
            "The page with 50 groups and 200 years",
            setting,
            bench.measure(explorer_with_groups, corpus, n_topics=n_topics).named("TopicExplorer"),
            goals=[at_most("page MB", 3)],
            note="Groups and years are random. The time includes prevalence, effects and words",
        )
