"""Gibbs sampling beside tomotopy, topica and MALLET."""

from .. import ours, peers
from ..rows import Row, at_least, at_most, fastest

N_SWEEPS = 100


def sweeps(bench, corpus, n_topics, setting, target):
    common = {"n_topics": n_topics, "n_sweeps": N_SWEEPS}
    samplers = [bench.measure(peers.tomotopy, corpus, learn_prior=False, **common)]
    # These cannot be cut short, and on the largest corpus they take minutes.
    if corpus.name != "imdb":
        samplers += [
            bench.measure(peers.topica, corpus, **common),
            bench.measure(peers.topica, corpus, sampler="warp", **common).named("topica WarpLDA"),
            bench.measure(peers.mallet, corpus, **common),
        ]
    fixed = bench.measure(
        ours.fit, corpus, n_topics=n_topics, max_iter=N_SWEEPS, **ours.FIXED_GIBBS
    )
    return Row(
        f"Gibbs, {N_SWEEPS} sweeps",
        setting,
        fixed.named(f"GibbsLDA, {N_SWEEPS} sweeps"),
        fastest(*samplers),
        target=target,
        goals=[at_most("perplexity")],
        note="Fixed priors and a random start. The fastest peer; on imdb only tomotopy is run",
    )


def rows(bench):
    for corpus, n_topics, setting in bench.settings():
        yield sweeps(bench, corpus, n_topics, setting, target=5)
        yield Row(
            "GibbsLDA with defaults",
            setting,
            bench.measure(ours.fit, corpus, estimator="GibbsLDA", n_topics=n_topics),
            bench.measure(peers.tomotopy, corpus, n_topics=n_topics),
            target=20,
            goals=[at_most("perplexity"), at_least("NPMI", times=0.97)],
        )
    for corpus, n_topics, setting in bench.settings("newsgroups", topics=(1000,)):
        yield sweeps(bench, corpus, n_topics, setting, target=2)
