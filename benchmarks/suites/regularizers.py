"""Regularizers: agreement with BigARTM from the same start, and their cost."""

from dataclasses import replace

import numpy as np

from ..job import peer
from ..peers import bigartm_batches
from ..rows import Measurement, Row, at_least, at_most

N_TOPICS, N_PASSES = 10, 4
PLAIN = {"tau_phi": 0, "tau_theta": 0, "tau_decorrelation": 0, "tol": 0}
# Our class, BigARTM's, and τ. BigARTM's gamma=1 is our relative=True.
PAIRS = {
    "sparse φ": ("SmoothSparsePhi", "SmoothSparsePhiRegularizer", -0.1),
    "sparse φ, relative": ("SmoothSparsePhi", "SmoothSparsePhiRegularizer", -0.05),
    "sparse θ": ("SmoothSparseTheta", "SmoothSparseThetaRegularizer", -0.15),
    "decorrelation": ("DecorrelatePhi", "DecorrelatorPhiRegularizer", 1e5),
    "decorrelation, relative": ("DecorrelatePhi", "DecorrelatorPhiRegularizer", 0.03),
    "coherence": ("ImproveCoherence", "ImproveCoherencePhiRegularizer", 0.2),
    "topic selection": ("SelectTopics", "TopicSelectionThetaRegularizer", 0.1),
    "label balancing": ("BalanceLabels", "LabelRegularizationPhiRegularizer", 20),
    "top words": ("KeepTopWords", "SpecifiedSparsePhiRegularizer", 0.5),
    "smoothing over time": ("SmoothOverTime", "SmoothTimeInTopicsPhiRegularizer", 1000),
}
N_LINKED = 2000
MODALITY_WEIGHTS = {"text": 1.0, "ngramms": 5.0}


def start(n_words):
    topics = np.random.default_rng(0).random((N_TOPICS, n_words))
    return topics / topics.sum(axis=1, keepdims=True)


def fit_bigartm(batches, dictionary, column_of, n_words, regularizers=(), class_ids=None):
    """Topics by words after ``N_PASSES`` from our start, and the order of its words."""
    import artm

    model = artm.ARTM(N_TOPICS, dictionary=dictionary, class_ids=class_ids, num_processors=2)
    for regularizer in regularizers:
        model.regularizers.add(regularizer)
    info, table = model.master.attach_model(model.model_pwt)
    columns = [column_of(*key) for key in zip(info.class_id, info.token, strict=True)]
    table[:] = start(n_words).T[columns]
    for modality in set(info.class_id):
        rows = np.equal(list(info.class_id), modality)
        table[rows] /= table[rows].sum(axis=0)
    model.fit_offline(batches, num_collection_passes=N_PASSES)
    return model.get_phi().to_numpy().T, columns


@peer("BigARTM", "bigartm10", try_one_thread=False)
def bigartm_regularized(run, pair):
    import artm

    _, name, tau = PAIRS[pair]
    batches, dictionary = bigartm_batches(run.corpus)
    options = {"gamma": 1} if "relative" in pair else {}
    if pair == "top words":
        # BigARTM spends one of its places on the last word, whatever its weight.
        options = {"num_max_elements": 101, "sparse_by_columns": True}
    if pair == "coherence":
        options = {"dictionary": linked_dictionary(batches)}
    regularizer = getattr(artm, name)(tau=tau, **options)
    n_words = run.corpus.train.shape[1]
    with run.timed():
        result = fit_bigartm(batches, dictionary, lambda _, word: int(word), n_words, [regularizer])
    np.savez(run.corpus.cache / "bigartm_topics.npz", *result)


def linked_dictionary(batches):
    """Each of the first words co-occurs with the next."""
    import artm

    np.savetxt("vocab", np.arange(N_LINKED + 1), "%d")
    np.savetxt("cooc", [(word, word + 1, 1) for word in range(N_LINKED)], "%d")
    dictionary = artm.Dictionary()
    dictionary.gather(batches.data_path, "cooc", "vocab", symmetric_cooc_values=True)
    return dictionary


def ours_regularized(run, pair):
    import scipy.sparse as sp

    from sklearn_topics import ARTMTransformer, regularizers

    theirs, columns = np.load(run.corpus.cache / "bigartm_topics.npz").values()
    name, _, tau = PAIRS[pair]
    X = run.corpus.train
    regularizer = getattr(regularizers, name)(tau, relative="relative" in pair)
    if pair == "coherence":
        links = sp.diags_array(1.0 * (np.arange(X.shape[1] - 1) < N_LINKED), offsets=1)
        regularizer.cooccurrence = (links + links.T).tocsr()[columns][:, columns]
    model = ARTMTransformer(
        N_TOPICS,
        regularizers=[("it", regularizer)],
        init=start(X.shape[1])[:, columns],
        max_iter=N_PASSES,
        **PLAIN,
    )
    with run.timed():
        topics = model.fit(X[:, columns]).components_
    plain = model.set_params(regularizers=None).fit(X[:, columns]).components_
    return {"distance, %": distance(topics, theirs), "effect, %": distance(topics, plain)}


def distance(topics, others):
    """The largest share of a topic's mass that differs, in per cent."""
    return 100 * (abs(topics - others).sum(axis=1) / (2 * topics.sum(axis=1))).max()


@peer("BigARTM", "bigartm10", try_one_thread=False)
def bigartm_modalities(run):
    import gzip
    from pathlib import Path

    import artm

    Path("corpus.vw").write_bytes(gzip.decompress(lenta_path(run.corpus.folder).read_bytes()))
    batches = artm.BatchVectorizer(
        data_path="corpus.vw", data_format="vowpal_wabbit", target_folder="batches"
    )
    batches.dictionary.save_text("words")
    rows = [line.split(", ")[:2] for line in Path("words").read_text("utf-8").splitlines()[2:]]
    names = sorted(f"{modality}__{word}" for word, modality in rows)
    column = {name: i for i, name in enumerate(names)}
    with run.timed():
        result = fit_bigartm(
            batches,
            batches.dictionary,
            lambda modality, word: column[f"{modality}__{word}"],
            len(names),
            class_ids=MODALITY_WEIGHTS,
        )
    np.savez(run.corpus.cache / "bigartm_topics.npz", *result)


def ours_modalities(run):
    from sklearn_topics import ARTMTransformer
    from sklearn_topics.io import read_vowpal_wabbit

    theirs, columns = np.load(run.corpus.cache / "bigartm_topics.npz").values()
    lenta = read_vowpal_wabbit(lenta_path(run.corpus.folder))
    model = ARTMTransformer(
        N_TOPICS,
        modality_weights=MODALITY_WEIGHTS,
        feature_names=lenta.feature_names,
        init=start(lenta.data.shape[1]),
        max_iter=N_PASSES,
        **PLAIN,
    )
    with run.timed():
        topics = model.fit(lenta.data).components_
    plain = model.set_params(modality_weights=None).fit(lenta.data).components_
    return {
        "distance, %": distance(topics[:, columns], theirs),
        "effect, %": distance(topics, plain),
    }


def lenta_path(folder):
    return folder / "lenta" / "vw.txt.gz"


def pass_time(run, n_topics, name):
    """Ten passes from a given start, with one regularizer as it comes, or the three defaults."""
    from sklearn_topics import ARTMTransformer, regularizers

    X = run.corpus.train
    names = [f"w{column}" for column in range(X.shape[1])]
    model = ARTMTransformer(n_topics, init="random", max_iter=10, tol=0, random_state=run.seed)
    model.set_params(n_jobs=run.threads, feature_names=names)
    if name != "the three defaults":
        model.set_params(**PLAIN)
    if hasattr(regularizers, name):
        arguments = [[names[:5]]] if name == "SeedWords" else []
        model.set_params(regularizers=[("it", getattr(regularizers, name)(*arguments))])
    with run.timed():
        model.fit(X)


def rows(bench):
    goals = [at_most("distance, %", 0.1), at_least("effect, %", 1)]
    for corpus in bench.corpora("kos"):
        jobs = [(pair, bigartm_regularized, ours_regularized, {"pair": pair}) for pair in PAIRS]
        if lenta_path(bench.data).exists():
            jobs.append(("two modalities of lenta", bigartm_modalities, ours_modalities, {}))
        for work, their_job, our_job, parameters in jobs:
            theirs = bench.measure(their_job, corpus, n_seeds=1, **parameters)
            if theirs.values:
                mine = bench.measure(our_job, corpus, n_seeds=1, **parameters)
                mine, theirs = replace(mine, values=[]), Measurement(theirs.label)
                yield Row(f"Agreement: {work}", f"K={N_TOPICS}", mine, theirs, goals=goals)

    names = {name for name, _, _ in PAIRS.values()} - {"ImproveCoherence"} | {"SeedWords"}
    for corpus, n_topics, setting in bench.settings("newsgroups", topics=(100,)):
        plain = bench.measure(pass_time, corpus, n_topics=n_topics, name="none")
        allowed = replace(plain, label="plain EM + 25%", values=[1.25 * v for v in plain.values])
        for name in ["the three defaults", *sorted(names)]:
            mine = bench.measure(pass_time, corpus, n_topics=n_topics, name=name)
            yield Row(f"Ten passes with {name}", setting, mine, allowed, target=1)
