"""Streaming and Dask."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import ours, peers
from ..job import peer
from ..judge import judge
from ..rows import Row, at_most

N_PASSES = 5
BATCH_SIZE = 2000
COPIES = 10
N_BLOCKS = 8
SPARE_MEGABYTES = 300


def batches(X):
    """Shuffled, since corpora often come sorted."""
    order = np.random.default_rng(0).permutation(X.shape[0])
    return [X[rows] for rows in np.array_split(order, max(X.shape[0] // BATCH_SIZE, 4))]


def stream(run, estimator, n_topics):
    X = run.corpus.train
    model, parts = ours.make(run, estimator, n_topics, total_samples=X.shape[0]), batches(X)
    with run.timed():
        for batch in parts * N_PASSES:
            model.partial_fit(batch)
    return model.components_


@peer("BigARTM online", "bigartm10", try_one_thread=False)
def bigartm_online(run, n_topics):
    import artm

    parts, dictionary = peers.bigartm_batches(run.corpus)
    model = artm.ARTM(n_topics, num_processors=run.threads, dictionary=dictionary, seed=run.seed)
    for _ in run.timed_steps(N_PASSES):
        model.fit_online(parts, update_every=run.threads)


def capped_stream(run, estimator, n_topics, copies):
    """One pass over copies of the corpus, with little more address space than one batch took."""
    import resource

    model, parts = ours.make(run, estimator, n_topics), batches(run.corpus.train)
    model.partial_fit(parts[0])
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + SPARE_MEGABYTES * 10**6, -1))
    with run.timed():
        for batch in parts * copies:
            model.partial_fit(batch)


def on_cluster(run, estimator, n_topics):
    """A fit on worker processes. Traffic is all that crosses the loopback device."""
    import dask.array as da
    import psutil
    from distributed import Client, wait

    def megabytes_sent():
        return psutil.net_io_counters(pernic=True)["lo"].bytes_sent / 1e6

    X = run.corpus.train
    model = ours.make(run, estimator, n_topics)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with Client(n_workers=run.threads, **options):
        blocks = da.from_array(X, (-(-X.shape[0] // N_BLOCKS), -1), asarray=False).persist()
        wait(blocks)
        with run.timed():
            model.fit(blocks)
        figures = judge(model.components_, X, run.corpus.test)
        if estimator == "PLSA":
            before = megabytes_sent()
            model.set_params(warm_start=True, max_iter=10, tol=0).fit(blocks)
            figures["MB per pass"] = (megabytes_sent() - before) / 10
            figures["MB per table"] = model.components_.size * 4 / 1e6
    return figures


def rows(bench):
    for corpus, n_topics, setting in bench.settings("newsgroups"):
        size = {"corpus": corpus, "n_topics": n_topics}
        rivals = {
            "BigARTM": bench.measure(bigartm_online, **size),
            "gensim": bench.measure(peers.gensim_lda, **size),
        }
        for estimator in ("PLSA", "ARTMTransformer", "GibbsLDA"):
            fit = bench.measure(ours.fit, estimator=estimator, **size)
            in_memory = replace(fit, label="fit in memory", values=[])
            streamed = bench.measure(stream, estimator=estimator, **size)
            streamed = streamed.named(f"{estimator}, streamed")
            work = f"{estimator}, five streamed passes"
            for name, rival in rivals.items():
                yield Row(f"{work} ({name})", setting, streamed, rival, target=10)
            goals = [at_most("perplexity", times=1.05)]
            yield Row(f"{work}: quality", setting, streamed, in_memory, goals=goals)
            if n_topics == 20:
                remote = bench.measure(on_cluster, estimator=estimator, n_seeds=1, **size)
                goals = [at_most("perplexity", times=1.02)]
                work = f"{estimator} on Dask, {N_BLOCKS} blocks"
                yield Row(
                    work, setting, remote.named(f"{estimator} on Dask"), in_memory, goals=goals
                )

    for corpus, n_topics, setting in bench.settings("imdb", topics=(20,)):
        for estimator in ("PLSA", "ARTMTransformer", "GibbsLDA", "LSI"):
            common = {"corpus": corpus, "n_topics": n_topics, "estimator": estimator, "n_seeds": 1}
            once = bench.measure(capped_stream, copies=1, **common).memory()
            many = bench.measure(capped_stream, copies=COPIES, **common).memory()
            note = f"Address space capped at {SPARE_MEGABYTES} MB above its size after one batch"
            work = f"{estimator}, a stream of {COPIES} copies: memory"
            yield Row(work, setting, many, once.named("one copy"), target=0.95, note=note)
