"""Threads."""

from .. import ours
from ..rows import Row

FITS = {
    "PLSA with defaults": {"estimator": "PLSA"},
    "Gibbs, 30 sweeps": {**ours.FIXED_GIBBS, "max_iter": 30},
    "LSI": {"estimator": "LSI"},
    "NMF, 15 passes": {"estimator": "NMF", "max_iter": 15, "tol": 0},
}


def rows(bench):
    for corpus, n_topics, setting in bench.settings("newsgroups", "imdb"):
        for work, parameters in FITS.items():
            common = {"corpus": corpus, "n_topics": n_topics, "judged": False, **parameters}
            yield Row(
                f"{work}, {bench.threads} threads",
                setting,
                bench.measure(ours.fit, **common),
                bench.measure(ours.fit, threads=1, **common).named("one thread"),
                target=1.7 if bench.threads == 2 else None,
            )
