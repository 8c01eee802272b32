"""Trees of topics."""

from itertools import pairwise

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

from .. import ours
from ..job import peer
from ..peers import bigartm_batches
from ..rows import Row, at_least

TREES = (6, 20), (6, 20, 80)


def broad_labels(labels):
    """The six subjects under which the 20 newsgroups are usually listed."""
    return ["religion" if "religion" in g or "atheism" in g else g.split(".")[0] for g in labels]


def agreement(corpus, main_topics):
    """The first level is judged by the six broad labels, and the others by all twenty."""
    labels = corpus.train_labels
    truths = [broad_labels(labels)] + [labels] * (len(main_topics) - 1)
    return {
        f"AMI at level {level}": adjusted_mutual_info_score(truth, main)
        for level, (truth, main) in enumerate(zip(truths, main_topics, strict=True), 1)
    }


def nesting(main_topics, parents):
    """The least share, over the levels, of documents whose main topics are parent and child."""
    pairs = zip(pairwise(main_topics), parents, strict=True)
    return {"nested": min(np.mean(parent[fine] == coarse) for (coarse, fine), parent in pairs)}


def our_tree(run, sizes):
    from sklearn_topics import TopicTree

    X, tree = run.corpus.train, TopicTree(ours.make(run, "ARTMTransformer", 1), sizes)
    with run.timed():
        tree.fit(X)
    main_topics = [level.transform(X).argmax(axis=1) for level in tree.levels_]
    return agreement(run.corpus, main_topics) | nesting(main_topics, tree.parents_)


def flat_fits(run, sizes):
    X = run.corpus.train
    with run.timed():
        models = [ours.make(run, "ARTMTransformer", size).fit(X) for size in sizes]
    return agreement(run.corpus, [model.transform(X).argmax(axis=1) for model in models])


@peer("BigARTM hARTM", "bigartm10", try_one_thread=False)
def hartm(run, sizes, n_passes=30):
    """Offline EM at each level, with the passes and inner iterations of the flat comparison."""
    import artm

    batches, dictionary = bigartm_batches(run.corpus)
    tree = artm.hARTM(num_processors=run.threads, dictionary=dictionary, seed=run.seed)
    with run.timed():
        for size in sizes:
            level = tree.add_level(num_topics=size)
            level.initialize(dictionary)
            level.fit_offline(batches, num_collection_passes=n_passes)
    levels = [tree.get_level(depth) for depth in range(len(sizes))]
    thetas = [level.transform(batches).T.rename(int).sort_index() for level in levels]
    main_topics = [theta.to_numpy().argmax(axis=1) for theta in thetas]
    parents = [level.get_psi().to_numpy().argmax(axis=1) for level in levels[1:]]
    return agreement(run.corpus, main_topics) | nesting(main_topics, parents)


def rows(bench):
    for corpus in bench.corpora("newsgroups"):
        for sizes in TREES:
            setting = f"{corpus.name}, K={'/'.join(map(str, sizes))}"
            mine = bench.measure(our_tree, corpus, sizes=sizes).named("TopicTree")
            flat = bench.measure(flat_fits, corpus, sizes=sizes).named("a flat fit per level")
            goals = [at_least(f"AMI at level {n + 1}") for n in range(len(sizes))]
            yield Row(
                "Against flat fits", setting, mine, flat, goals=[*goals, at_least("nested", 0.85)]
            )
            theirs = bench.measure(hartm, corpus, sizes=sizes, n_seeds=1)
            yield Row("Against hARTM", setting, mine, theirs, target=30, goals=goals)
