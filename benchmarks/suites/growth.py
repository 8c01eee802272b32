"""Ten times the corpus."""

from dataclasses import replace

from .. import ours
from ..rows import Row

COPIES = 10
# Passes are fixed, so that the two sizes differ in nothing else. The default start is included.
FITS = {
    "PLSA, 5 passes": {"estimator": "PLSA", "max_iter": 5, "tol": 0},
    "GibbsLDA, 5 sweeps": {"estimator": "GibbsLDA", "max_iter": 5, "tol": 0},
}


def in_proportion(measurement):
    values = [COPIES * value for value in measurement.values]
    return replace(measurement, label=f"{COPIES} × one copy", values=values, quality={})


def rows(bench):
    for corpus, n_topics, setting in bench.settings("imdb", topics=(20,)):
        for work, parameters in FITS.items():
            common = {"corpus": corpus, "n_topics": n_topics, "judged": False, **parameters}
            small = bench.measure(ours.fit, **common)
            large = bench.measure(ours.fit, copies=COPIES, n_seeds=1, **common)
            yield Row(f"{work}: time", setting, large, in_proportion(small), target=1)
            yield Row(
                f"{work}: memory", setting, large.memory(), in_proportion(small.memory()), target=1
            )
