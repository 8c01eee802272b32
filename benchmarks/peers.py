"""Other libraries' training calls. Preparing their input is not timed.

Each is given the training counts, with a column's number as its word, and returns topics by words.
"""

import shutil
import subprocess
from itertools import pairwise
from pathlib import Path

import numpy as np

from .job import peer


def token_lists(counts):
    names = np.arange(counts.shape[1]).astype(str).astype(object)
    for start, stop in pairwise(counts.indptr):
        yield np.repeat(names[counts.indices[start:stop]], counts.data[start:stop]).tolist()


def _in_column_order(topics, words):
    return np.asarray(topics)[:, np.argsort([int(word) for word in words])]


def bigartm_batches(corpus):
    """BigARTM's batch files, made once by its own parser."""
    import artm

    folder = corpus.cache / "bigartm"
    if not folder.exists():
        counts = corpus.train
        with Path("corpus.vw").open("w") as file:
            for row, (start, stop) in enumerate(pairwise(counts.indptr)):
                entries = counts.indices[start:stop].tolist(), counts.data[start:stop].tolist()
                print(row, " ".join(map("{}:{}".format, *entries)), file=file)
        # Its threads share out whole batches, so there are at least eight.
        batch_size = min(1000, -(-counts.shape[0] // 8))
        artm.BatchVectorizer(
            data_path="corpus.vw",
            data_format="vowpal_wabbit",
            target_folder="batches",
            batch_size=batch_size,
        ).dictionary.save("batches/words")
        shutil.move("batches", folder)
    dictionary = artm.Dictionary(dictionary_path=str(folder / "words.dict"))
    return artm.BatchVectorizer(data_path=str(folder), data_format="batches"), dictionary


@peer("BigARTM", "bigartm10", try_one_thread=False)
def bigartm(run, n_topics, n_passes=30):
    """Offline EM without regularizers or scores, with 10 inner iterations."""
    import artm

    batches, dictionary = bigartm_batches(run.corpus)
    model = artm.ARTM(n_topics, num_processors=run.threads, dictionary=dictionary, seed=run.seed)
    for _ in run.timed_steps(n_passes):
        model.fit_offline(batches, num_collection_passes=1)
    phi = model.get_phi()
    return _in_column_order(phi.to_numpy().T, [word for _, word in phi.index])


def tomotopy_model(counts, n_topics, seed, alpha=0.1, beta=0.01):
    import tomotopy

    model = tomotopy.LDAModel(k=n_topics, alpha=alpha, eta=beta, seed=seed)
    for tokens in token_lists(counts):
        model.add_doc(tokens)
    return model


@peer("tomotopy", "tomotopy")
def tomotopy(run, n_topics, n_sweeps=1000, learn_prior=True, alpha=0.1, beta=0.01):
    model = tomotopy_model(run.corpus.train, n_topics, run.seed, alpha, beta)
    if not learn_prior:
        model.optim_interval = 0
    model.train(0, workers=run.threads)
    for n_more in run.timed_steps(n_sweeps, step=10):
        model.train(n_more, workers=run.threads)
    topics = [model.get_topic_word_dist(topic) for topic in range(n_topics)]
    return _in_column_order(topics, model.used_vocabs)


@peer("topica", "topica")
def topica(run, n_topics, n_sweeps, sampler="sparse", alpha=0.1, beta=0.01):
    """Fixed priors. Sparse sweeps quicken as they converge, so they are never cut short."""
    import topica

    documents = topica.Corpus.from_documents(list(token_lists(run.corpus.train)))
    model = topica.LDA(
        n_topics,
        alpha_sum=alpha * n_topics,
        beta=beta,
        optimize_interval=0,
        seed=run.seed,
        num_threads=run.threads,
        sampler=sampler,
    )
    # Its one sample takes a sweep more, and it is spared its running log-likelihood.
    once = {"num_samples": 1, "sample_interval": 1, "check_every": n_sweeps}
    with run.timed():
        model.fit(documents, iters=n_sweeps - 1, progress=False, keep_theta_draws=False, **once)
    return _in_column_order(model.topic_word, model.vocabulary)


@peer("MALLET", program="mallet")
def mallet(run, n_topics, n_sweeps, alpha=0.1, beta=0.01):
    """Fixed priors. Timed by its log, which leaves out Java's start, loading and saving."""
    instances = run.corpus.cache / "mallet"
    if not instances.exists():
        with Path("corpus.txt").open("w") as file:
            file.writelines(f"name label {' '.join(t)}\n" for t in token_lists(run.corpus.train))
        command = r"mallet import-file --input corpus.txt --output imported --token-regex \d+"
        subprocess.run([*command.split(), "--keep-sequence"], check=True)
        shutil.move("imported", instances)
    command = (
        f"mallet train-topics --num-topics {n_topics} --num-iterations {n_sweeps} "
        f"--alpha {alpha * n_topics} --beta {beta} --num-threads {run.threads} "
        f"--random-seed {run.seed + 1} --show-topics-interval 0 --word-topic-counts-file counts"
    )
    arguments = [*command.split(), "--input", instances]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("total tokens"))
        with run.timed():
            next(line for line in process.stderr if line.startswith("Total time"))
        process.stderr.read()
    lines = Path("counts").read_text().splitlines()
    topics = np.full((n_topics, len(lines)), beta)
    for _, word, *entries in map(str.split, lines):
        for topic, count in (entry.split(":") for entry in entries):
            topics[int(topic), int(word)] += int(count)
    return topics


@peer("gensim LDA", "gensim", try_one_thread=False)
def gensim_lda(run, n_topics, n_passes=5):
    """``LdaMulticore``, without its running perplexity."""
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaMulticore

    counts = run.corpus.train
    documents = list(Sparse2Corpus(counts, documents_columns=False))
    words = {column: str(column) for column in range(counts.shape[1])}
    model = LdaMulticore(
        None, n_topics, words, run.threads, passes=n_passes, eval_every=0, random_state=run.seed
    )
    with run.timed():
        model.update(documents)
    return model.get_topics()


@peer("scikit-learn LDA", "scikit-learn", try_one_thread=False)
def sklearn_lda(run, n_topics, n_passes=10):
    from sklearn.decomposition import LatentDirichletAllocation

    counts = run.corpus.train
    model = LatentDirichletAllocation(
        n_topics, max_iter=n_passes, n_jobs=run.threads, random_state=run.seed
    )
    with run.timed():
        model.fit(counts)
    return model.components_
