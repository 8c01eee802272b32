"""Effects of a variable on topics: bias, coverage and false findings."""

import warnings
from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from ..rows import Row, at_least, at_most

N_DOCUMENTS, N_WORDS, N_TOPICS, N_AUTHORS = 2000, 1500, 10, 60
# Group 1 has this much more of the first topic, and as much less of the second.
TRUE_EFFECTS = np.r_[0.08, -0.08, np.zeros(N_TOPICS - 2)]
N_CORPORA = 200
# scikit-learn's LDA takes a hundred times as long to fit.
N_CORPORA_FOR_SKLEARN = 40
SKLEARN = "scikit-learn's LDA"
# Each case's tokens per document, and the topics fitted.
CASES = {
    "20 tokens": (20, N_TOPICS),
    "200 tokens": (200, N_TOPICS),
    "a confounder": (30, N_TOPICS),
    "clustered by author": (30, N_TOPICS),
    "15 topics fitted": (30, 15),
}
# A model matters only through its topics, so the designs are tried on the default one.
ROWS = [
    *(("ARTMTransformer", case) for case in CASES),
    *((estimator, "20 tokens") for estimator in ("DMM", "PLSA", "GibbsLDA", SKLEARN)),
    *((estimator, "200 tokens") for estimator in ("DMM", "PLSA", "GibbsLDA")),
]
N_RANDOM_GROUPINGS = 1000
# R's stm on the same answers, with three topics and the treatment as its covariate.
STM_EFFECTS = 0.25, -0.16, -0.09


def planted(seed, case):
    """Counts, groups, the true topics, and what ``topic_effects`` should be told."""
    rng, options = np.random.default_rng([seed, N_TOPICS]), {}
    zipf = 1 / (10 + rng.permutation(N_WORDS))
    topics = (zipf / zipf.sum() + 2 * rng.dirichlet([0.05] * N_WORDS, size=N_TOPICS)) / 3
    groups = rng.random(N_DOCUMENTS) < 0.5
    means = 1 / N_TOPICS + np.outer(groups - 0.5, TRUE_EFFECTS)
    if case == "a confounder":
        # Left out, it would add about 0.03 to the first topic's effect.
        age = rng.uniform(-0.5, 0.5, N_DOCUMENTS)
        groups = rng.random(N_DOCUMENTS) < 0.5 + 0.9 * age
        means = 1 / N_TOPICS + np.outer(groups - 0.5, TRUE_EFFECTS)
        means[:, [0, 2]] += np.outer(age, [0.1, -0.1])
        options["controls"] = [age]
    elif case == "clustered by author":
        authors = rng.choice(N_AUTHORS, N_DOCUMENTS, p=rng.dirichlet([3] * N_AUTHORS))
        sides = np.arange(N_AUTHORS) % 2 == 1
        tastes = rng.gamma(50 * (1 / N_TOPICS + np.outer(sides - 0.5, TRUE_EFFECTS)))
        groups, means = sides[authors], (tastes / tastes.sum(axis=1, keepdims=True))[authors]
        options["cluster"] = authors
    amounts = rng.gamma(2 * means)
    shares = amounts / amounts.sum(axis=1, keepdims=True)
    lengths = 1 + rng.poisson(CASES[case][0] - 1, N_DOCUMENTS)
    return sp.csr_array(rng.multinomial(lengths, shares @ topics)), groups, topics, options


def planted_effects(run, estimator, case):
    """Bias and coverage for the two topics that differ, and coverage for the eight that do not."""
    from sklearn.decomposition import LatentDirichletAllocation
    from sklearn.preprocessing import normalize

    import sklearn_topics
    from sklearn_topics.inspection import topic_effects

    warnings.simplefilter("ignore")  # Surplus topics are reported.
    is_ours = estimator != SKLEARN
    make = getattr(sklearn_topics, estimator) if is_ours else LatentDirichletAllocation
    effects, covered = [], []
    for seed in range(N_CORPORA if is_ours else N_CORPORA_FOR_SKLEARN):
        X, groups, topics, options = planted(seed, case)
        model = make(CASES[case][1], random_state=seed).fit(X)
        closest = (np.sqrt(topics) @ np.sqrt(normalize(model.components_, "l1")).T).argmax(axis=1)
        table = topic_effects(model, X, groups, **options).iloc[closest]
        is_covered = (table["lower"] <= TRUE_EFFECTS) & (table["upper"] >= TRUE_EFFECTS)
        # A topic that the model merged with another has no effect of its own to find.
        is_found = np.bincount(closest)[closest] == 1
        effects.append(np.where(is_found, table["effect"], np.nan)[:2] / TRUE_EFFECTS[:2])
        covered.append(np.where(is_found, is_covered, np.nan))
    covered = np.array(covered)
    return {
        "bias": np.nanmean(effects) - 1,
        "coverage": np.nanmean(covered[:, :2]),
        "coverage of no effect": np.nanmean(covered[:, 2:]),
        "topics found": np.isfinite(covered).mean(),
    }


def false_findings(run, smaller_share):
    """How often a table for two random groups has any adjusted p-value below 0.05."""
    from sklearn_topics import ARTMTransformer
    from sklearn_topics._fitted._documents import Documents
    from sklearn_topics._fitted._unwrap import unwrap
    from sklearn_topics.inspection._effects import effects_table

    X, rng = run.corpus.train, np.random.default_rng(run.seed)
    # As topic_effects does it, but the documents' shares are estimated only once.
    documents = Documents(unwrap(ARTMTransformer(20, random_state=run.seed).fit(X)), X)
    groupings = (rng.random(X.shape[0]) < smaller_share for _ in range(N_RANDOM_GROUPINGS))
    smallest = [effects_table(documents, groups)["p_value"].min() for groups in groupings]
    return {"false findings": np.mean(np.less(smallest, 0.05))}


def treatment_effects(run):
    """The largest, smallest and middle effect. Two fits' topics do not pair up more closely."""
    from sklearn_topics import TopicModel
    from sklearn_topics.inspection import topic_effects

    texts = run.corpus.texts
    model = TopicModel(n_components=3, random_state=run.seed).fit(texts)
    low, middle, high = sorted(
        topic_effects(model, texts, run.corpus._field("treatment"))["effect"]
    )
    return {"largest": high, "smallest": low, "middle": middle}


def time_effects(run, n_topics):
    from sklearn_topics import ARTMTransformer
    from sklearn_topics.inspection import topic_effects

    X, labels = run.corpus.train, run.corpus.train_labels
    model = ARTMTransformer(n_topics, random_state=run.seed).fit(X)
    with run.timed():
        topic_effects(model, X, labels, reference=labels[0])


def rows(bench):
    def figures(job, corpus=None, n_seeds=1, **parameters):
        measured = bench.measure(job, corpus, threads=1, n_seeds=n_seeds, **parameters)
        return replace(measured, values=[])

    for corpus in bench.corpora("gadarian"):
        goals = [at_least("largest", 0), at_most("smallest", 0), at_most("middle", 0)]
        mine, note = figures(treatment_effects, corpus, 20), f"R's stm gives {STM_EFFECTS}"
        yield Row("The treatment's effects", "gadarian, K=3", mine, goals=goals, note=note)
    for corpus in bench.corpora("poliblog"):
        for share in (0.5, 0.02):
            mine = figures(false_findings, corpus, smaller_share=share)
            setting = f"poliblog, K=20, a group of {share:.0%}"
            yield Row("Random groups", setting, mine, goals=[at_most("false findings", 0.05)])
    for _ in bench.corpora("poliblog"):  # so that --corpora can leave out these slow rows
        goals = [at_least("bias", -0.04), at_most("bias", 0.04), at_least("topics found", 0.9)]
        for figure in ("coverage", "coverage of no effect"):
            goals += [at_least(figure, 0.92), at_most(figure, 0.98)]
        for estimator, case in ROWS:
            mine = figures(planted_effects, estimator=estimator, case=case)
            yield Row(f"Planted effects, {estimator}", case, mine, goals=goals)
    for corpus, n_topics, setting in bench.settings("newsgroups", "stackoverflow"):
        yield Row("topic_effects", setting, bench.measure(time_effects, corpus, n_topics=n_topics))
